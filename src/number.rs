//! Plain numbers, and their conversion to an element of a dtype.

use crate::dtype::DType;
use crate::float16::{before_narrowing, narrow_bfloat16, narrow_float16, widen_bfloat16, widen_float16};
use std::fmt;

/// A number that has no dtype yet, such as a fill value. Rust's own numbers convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Number {
    /// A JavaScript number. An integer dtype takes it if it is whole.
    Float(f64),
    /// A JavaScript bigint.
    Integer(i64),
}

macro_rules! number_from {
    ($variant:ident: $($type:ty),+) => {$(
        impl From<$type> for Number {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

number_from!(Float: f64, f32);
number_from!(Integer: i64, i32, u32, i16, u16, i8, u8, bool);

/// One element of any dtype, in the first bytes. Aligned as the widest dtype needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Element(pub [u8; 16]);

impl Element {
    pub fn of_bits(bits: u64) -> Self {
        Self(u128::from(bits).to_le_bytes())
    }

    /// Sixteen bytes of copies of this element, which has `size` bytes.
    pub fn repeated(&self, size: usize) -> [u8; 16] {
        let mut bits = u128::from_le_bytes(self.0) & (u128::MAX >> (128 - 8 * size));
        let mut filled = 8 * size;
        while filled < 128 {
            (bits, filled) = (bits | bits << filled, 2 * filled);
        }
        bits.to_le_bytes()
    }

    /// `value` in a dtype that is known to hold it.
    #[inline(never)]
    pub fn of(value: f64, dtype: DType) -> Self {
        Number::Float(value).to_element(dtype).unwrap_or_default()
    }
}

impl Number {
    pub(crate) fn to_float(self) -> f64 {
        match self {
            Self::Float(value) => value,
            Self::Integer(value) => value as f64,
        }
    }

    pub(crate) fn to_integer(self) -> Option<i64> {
        const END: f64 = (1u64 << 63) as f64;
        match self {
            Self::Float(value) => (value.trunc() == value && (-END..END).contains(&value)).then_some(value as i64),
            Self::Integer(value) => Some(value),
        }
    }

    /// Floats round to nearest even. `None` if bool or an integer dtype cannot hold the number.
    pub(crate) fn to_element(self, dtype: DType) -> Option<Element> {
        let value = self.to_float();
        let bits = match dtype {
            DType::Float16 => narrow_float16(before_narrowing(value)).into(),
            DType::Bfloat16 => narrow_bfloat16(before_narrowing(value)).into(),
            DType::Float32 | DType::Complex64 => (value as f32).to_bits().into(),
            DType::Float64 | DType::Complex128 => value.to_bits(),
            _ => {
                let integer = self.to_integer()?;
                let spare = if dtype == DType::Bool { 63 } else { 64 - 8 * dtype.size() as u32 };
                let bits = (integer as u64) << spare >> spare;
                let held = if dtype.is_signed_integer() { integer << spare >> spare } else { bits as i64 };
                (held == integer).then_some(bits)?
            }
        };
        Some(Element::of_bits(bits))
    }

    /// Whether a finite number would become an infinity.
    pub(crate) fn overflows(self, dtype: DType) -> bool {
        let value = self.to_float();
        let rounded = match dtype {
            DType::Float16 => widen_float16(narrow_float16(before_narrowing(value))),
            DType::Bfloat16 => widen_bfloat16(narrow_bfloat16(before_narrowing(value))),
            DType::Float32 | DType::Complex64 => value as f32,
            _ => 0.0,
        };
        value.is_finite() && rounded.is_infinite()
    }

    /// Whether this is a safe integer, such as an id, that float32 would change.
    pub(crate) fn is_lost_in_float32(self) -> bool {
        let exact =
            self.to_integer().filter(|integer| matches!(self, Self::Integer(_)) || integer.unsigned_abs() >> 53 == 0);
        exact.is_some_and(|integer| integer as f32 as i64 != integer)
    }
}

/// As JavaScript shows it.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => f.write_str(ryu_js::Buffer::new().format(value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_rounded_once() {
        // As float32 this is the tie 2049, which would go down to 2048.
        let element = Number::Float(2049.0 + 1e-9).to_element(DType::Float16);
        assert_eq!(element, Some(Element::of_bits(half::f16::from_f32(2050.0).to_bits().into())));
    }
}

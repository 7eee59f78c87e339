//! Vectors as arrays of scalars.

use super::{Float, Lanes, Mask, Scalar, Single};
use std::array::from_fn;

pub type F32x4 = [f32; 4];
pub type F64x2 = [f64; 2];
pub type I32x4 = [i32; 4];
pub type I64x2 = [i64; 2];

macro_rules! lanewise {
    ($($name:ident -> $output:ty),+) => {$(
        fn $name(self, other: Self) -> $output {
            from_fn(|i| self[i].$name(other[i]))
        }
    )+};
}

impl<const N: usize> Mask for [bool; N] {
    lanewise!(or -> Self, unless -> Self);

    fn any(self) -> bool {
        self.contains(&true)
    }
}

impl<T: Scalar, const N: usize> Lanes for [T; N] {
    type Scalar = T;
    type Mask = [bool; N];

    lanewise!(add -> Self, mul -> Self, less -> [bool; N]);

    fn splat(value: T) -> Self {
        [value; N]
    }

    fn is_nan(self) -> [bool; N] {
        self.map(T::is_nan)
    }

    fn select(mask: [bool; N], yes: Self, no: Self) -> Self {
        from_fn(|i| T::select(mask[i], yes[i], no[i]))
    }

    fn bits(mask: [bool; N]) -> u8 {
        mask.into_iter().rfold(0, |bits, lane| bits << 1 | u8::from(lane))
    }
}

impl<T: Scalar + Float, const N: usize> Float for [T; N] {
    lanewise!(sub -> Self, div -> Self, equals -> [bool; N]);

    fn of(value: f64) -> Self {
        [T::of(value); N]
    }

    fn sqrt(self) -> Self {
        self.map(T::sqrt)
    }

    fn total(self) -> T {
        self.into_iter().fold(T::ZERO, T::add)
    }
}

impl Single for F32x4 {
    fn low_bits_as_exponent(self) -> Self {
        self.map(f32::low_bits_as_exponent)
    }
}

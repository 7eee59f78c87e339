//! Conversions between the dtypes that values are stored in and those that they are computed in.

use super::Cpu;
use super::memory::Ptr;
use super::team::step_for;
use crate::block::Block;
use crate::dtype::DType::{self, *};
use crate::error::Result;
use crate::float16::{before_narrowing, narrow_bfloat16, narrow_float16, widen_bfloat16, widen_float16};

/// `convert(out, x, count)`. Unsafe: both must have `count` elements of their dtypes.
pub type Convert = unsafe fn(Ptr, Ptr, usize);

macro_rules! convert {
    ($from:ty => $to:ty) => { convert!($from => $to, |value| value as $to) };
    ($from:ty => $to:ty, $rule:expr) => {
        |out: Ptr, x: Ptr, count: usize| {
            let rule: fn($from) -> $to = $rule;
            for i in 0..count {
                // SAFETY: this is only called as a `Convert`, whose caller promises both arrays.
                unsafe { out.cast::<$to>().add(i).write(rule(x.cast::<$from>().add(i).read())) };
            }
        }
    };
}

/// Rows of (from any of these, to any of these, how). Integers wrap, and floats round to nearest even.
static CONVERSIONS: &[(&[DType], &[DType], Convert)] = &[
    (&[Bool, Uint8], &[Bool], convert!(u8 => u8, |value| value.min(1))),
    (&[Bool, Uint8], &[Int32], convert!(u8 => i32)),
    (&[Int8], &[Int32], convert!(i8 => i32)),
    (&[Uint16], &[Int32], convert!(u16 => i32)),
    (&[Int16], &[Int32], convert!(i16 => i32)),
    (&[Uint8], &[Int64], convert!(u8 => i64)),
    (&[Int8], &[Int64], convert!(i8 => i64)),
    (&[Uint16], &[Int64], convert!(u16 => i64)),
    (&[Int16], &[Int64], convert!(i16 => i64)),
    (&[Uint32], &[Int64], convert!(u32 => i64)),
    (&[Int32], &[Int64], convert!(i32 => i64)),
    (&[Int32], &[Bool, Uint8, Int8], convert!(i32 => u8)),
    (&[Int32], &[Uint16, Int16], convert!(i32 => u16)),
    (&[Int64], &[Uint8, Int8], convert!(i64 => u8)),
    (&[Int64], &[Uint16, Int16], convert!(i64 => u16)),
    (&[Int64], &[Uint32, Int32], convert!(i64 => u32)),
    (&[Bool, Uint8], &[Float32], convert!(u8 => f32)),
    (&[Int8], &[Float32], convert!(i8 => f32)),
    (&[Uint16], &[Float32], convert!(u16 => f32)),
    (&[Int16], &[Float32], convert!(i16 => f32)),
    (&[Uint32], &[Float32], convert!(u32 => f32)),
    (&[Int32], &[Float32], convert!(i32 => f32)),
    (&[Int64], &[Float32], convert!(i64 => f32)),
    (&[Float16], &[Float32], convert!(u16 => f32, widen_float16)),
    (&[Bfloat16], &[Float32], convert!(u16 => f32, widen_bfloat16)),
    (&[Float64], &[Float32], convert!(f64 => f32)),
    (&[Float32], &[Float16], convert!(f32 => u16, narrow_float16)),
    (&[Float32], &[Bfloat16], convert!(f32 => u16, narrow_bfloat16)),
    (&[Float16], &[Float64], convert!(u16 => f64, |bits| widen_float16(bits).into())),
    (&[Bfloat16], &[Float64], convert!(u16 => f64, |bits| widen_bfloat16(bits).into())),
    (&[Float32], &[Float64], convert!(f32 => f64)),
    (&[Float64], &[Float16], convert!(f64 => u16, |value| narrow_float16(before_narrowing(value)))),
    (&[Float64], &[Bfloat16], convert!(f64 => u16, |value| narrow_bfloat16(before_narrowing(value)))),
];

/// The pair is one that kernels or `cast` use.
pub fn converter(from: DType, to: DType) -> Convert {
    let row = CONVERSIONS.iter().find(|(sources, targets, _)| sources.contains(&from) && targets.contains(&to));
    row.expect("a conversion in the table").2
}

/// The upper 32 bits of each int64, with their sign, as an int64.
pub const HIGH_HALVES: Convert = convert!(i64 => i64, |value| value >> 32);

impl Cpu {
    pub(super) fn convert(&self, x: &Block, from: DType, to: DType) -> Result<Block> {
        self.convert_by(converter(from, to), x, [from.size(), to.size()])
    }

    /// `convert` takes and gives elements of these sizes.
    pub(super) fn convert_by(&self, convert: Convert, x: &Block, [from, to]: [usize; 2]) -> Result<Block> {
        let count = x.size() / from;
        let out = Block::new(count, to)?;
        let (source, target) = (Ptr::of(x), Ptr::of(&out));
        self.team(count, 8).each(count, step_for(8), move |run, _| {
            // SAFETY: both blocks have every element of the run.
            unsafe { convert(target.at(run.start * to), source.at(run.start * from), run.len()) }
        })?;
        Ok(out)
    }
}

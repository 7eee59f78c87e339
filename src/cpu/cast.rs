//! Conversions between dtypes: for casts, and between the dtypes that values are stored in and computed in.

use super::Cpu;
use super::memory::Ptr;
use super::team::step_for;
use crate::block::Block;
use crate::dtype::DType::{self, *};
use crate::error::Result;
use crate::float16::{before_narrowing, narrow_bfloat16, narrow_float16, widen_bfloat16, widen_float16};
use crate::number::Element;
use crate::simd::{F32x4, F64x2, I32x4, Real};

/// `convert(out, x, count)`. Unsafe: both must have `count` elements of their dtypes.
pub type Convert = unsafe fn(Ptr, Ptr, usize);

macro_rules! convert {
    ($from:ty => $to:ty) => { convert!($from => $to, |value| value as $to) };
    // With a rule for four elements at a time, which takes a `$four` and gives a `$result`.
    ($from:ty => $to:ty; $four:ty => $result:ty, $rule:expr) => {
        |out: Ptr, x: Ptr, count: usize| {
            let (fours, rest): (Convert, Convert) = (convert!($four => $result, $rule), convert!($from => $to));
            let (out_rest, x_rest) = (out.at((count & !3) * size_of::<$to>()), x.at((count & !3) * size_of::<$from>()));
            // SAFETY: this is only called as a `Convert`, and the two calls share its arrays.
            unsafe {
                fours(out, x, count / 4);
                rest(out_rest, x_rest, count % 4);
            }
        }
    };
    ($from:ty => $to:ty, $rule:expr) => {
        |out: Ptr, x: Ptr, count: usize| {
            let rule: fn($from) -> $to = $rule;
            for i in 0..count {
                // SAFETY: this is only called as a `Convert`, whose caller promises both arrays.
                unsafe { out.cast::<$to>().add(i).write_unaligned(rule(x.cast::<$from>().add(i).read_unaligned())) };
            }
        }
    };
}

/// Rows of (from any of these, to any of these, how). Integers wrap, floats round to nearest even, and a float
/// becomes an integer by truncating and saturating.
static CONVERSIONS: &[(&[DType], &[DType], Convert)] = &[
    (&[Bool, Uint8, Int8], &[Bool], convert!(u8 => u8, |value| value.min(1))),
    (&[Bool, Uint8], &[Int32], convert!(u8 => i32)),
    (&[Int8], &[Int32], convert!(i8 => i32)),
    (&[Uint16], &[Int32], convert!(u16 => i32)),
    (&[Int16], &[Int32], convert!(i16 => i32)),
    (&[Bool, Uint8], &[Int64], convert!(u8 => i64)),
    (&[Int8], &[Int64], convert!(i8 => i64)),
    (&[Uint16], &[Int64], convert!(u16 => i64)),
    (&[Int16], &[Int64], convert!(i16 => i64)),
    (&[Uint32], &[Int64], convert!(u32 => i64)),
    (&[Int32], &[Int64], convert!(i32 => i64)),
    (&[Uint32, Int32], &[Bool], convert!(i32 => u8, |value| (value != 0).into())),
    (&[Int64], &[Bool], convert!(i64 => u8, |value| (value != 0).into())),
    (&[Uint32, Int32], &[Uint8, Int8], convert!(i32 => u8)),
    (&[Uint32, Int32], &[Uint16, Int16], convert!(i32 => u16)),
    (&[Int64], &[Uint8, Int8], convert!(i64 => u8)),
    (&[Int64], &[Uint16, Int16], convert!(i64 => u16)),
    (&[Int64], &[Uint32, Int32], convert!(i64 => u32)),
    (&[Bool, Uint8], &[Float32], convert!(u8 => f32; u32 => F32x4, |bytes| I32x4::of_bytes(bytes).to_floats())),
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
    (&[Float32], &[Float64], convert!(f32 => f64; F32x4 => [F64x2; 2], F32x4::widened)),
    (&[Float64], &[Float16], convert!(f64 => u16, |value| narrow_float16(before_narrowing(value)))),
    (&[Float64], &[Bfloat16], convert!(f64 => u16, |value| narrow_bfloat16(before_narrowing(value)))),
    (&[Bool, Uint8], &[Float64], convert!(u8 => f64)),
    (&[Int8], &[Float64], convert!(i8 => f64)),
    (&[Uint16], &[Float64], convert!(u16 => f64)),
    (&[Int16], &[Float64], convert!(i16 => f64)),
    (&[Uint32], &[Float64], convert!(u32 => f64)),
    (&[Int32], &[Float64], convert!(i32 => f64)),
    (&[Int64], &[Float64], convert!(i64 => f64)),
    (&[Float32], &[Int32], convert!(f32 => i32; F32x4 => I32x4, I32x4::of_floats)),
    (&[Float64], &[Bool], convert!(f64 => u8, |value| (value != 0.0).into())),
    (&[Float64], &[Uint8], convert!(f64 => u8, |value| (value as i32).clamp(0, 0xff) as u8)),
    (&[Float64], &[Int8], convert!(f64 => i8, |value| (value as i32).clamp(-0x80, 0x7f) as i8)),
    (&[Float64], &[Uint16], convert!(f64 => u16, |value| (value as i32).clamp(0, 0xffff) as u16)),
    (&[Float64], &[Int16], convert!(f64 => i16, |value| (value as i32).clamp(-0x8000, 0x7fff) as i16)),
    (&[Float64], &[Uint32], convert!(f64 => u32)),
    (&[Float64], &[Int32], convert!(f64 => i32)),
    (&[Float64], &[Int64], convert!(f64 => i64)),
];

#[inline(never)]
fn find(from: DType, to: DType) -> Option<Convert> {
    CONVERSIONS.iter().find(|(sources, targets, _)| sources.contains(&from) && targets.contains(&to)).map(|row| row.2)
}

/// The pair is one that kernels use.
pub fn converter(from: DType, to: DType) -> Convert {
    find(from, to).expect("a conversion in the table")
}

/// One conversion, or two in turn.
pub type Route = (Convert, Option<Convert>);

/// The way of a cast. A pair that has no row goes through a dtype that loses nothing, and one that ends in a 16-bit
/// float always through float32.
pub fn route(from: DType, to: DType) -> Route {
    let (is_half, widest) = (to.widened() != to, if from.is_float() { Float64 } else { Int64 });
    let between = if is_half { Float32 } else { widest };
    match find(from, to).filter(|_| !is_half || from == Float32) {
        Some(direct) => (direct, None),
        None => (converter(from, between), Some(converter(between, to))),
    }
}

/// One element in a dtype that holds all of its own.
pub fn widen(element: Element, from: DType, to: DType) -> Element {
    if from == to {
        return element;
    }
    let mut wide = Element::default();
    // SAFETY: an `Element` has the room and the alignment for one value of any dtype.
    unsafe { converter(from, to)(Ptr::to_mut(&mut wide.0), Ptr::to(&element.0), 1) };
    wide
}

impl Cpu {
    pub(super) fn convert(&self, x: &Block, from: DType, to: DType) -> Result<Block> {
        self.convert_by((converter(from, to), None), x, [from.size(), to.size()])
    }

    /// The route takes and gives elements of these sizes.
    pub(super) fn convert_by(&self, (first, second): Route, x: &Block, [from, to]: [usize; 2]) -> Result<Block> {
        let count = x.size() / from;
        let out = Block::new(count, to)?;
        let (source, target) = (Ptr::of(x), Ptr::of(&out));
        self.team(count, 8).each(count, step_for(8), move |run, _| {
            const BATCH: usize = 512;
            let mut between = std::mem::MaybeUninit::<[u64; BATCH]>::uninit();
            let between = Ptr::to_mut(std::slice::from_mut(&mut between));
            for start in run.clone().step_by(BATCH) {
                let (source, target, count) =
                    (source.at(start * from), target.at(start * to), BATCH.min(run.end - start));
                // SAFETY: both blocks have every element of the run, and `between` holds a batch of any real dtype.
                unsafe {
                    first(if second.is_some() { between } else { target }, source, count);
                    second.inspect(|second| second(target, between, count));
                }
            }
        })?;
        Ok(out)
    }
}

//! Conversions between dtypes: for casts, and between the dtypes that values are stored in and computed in.

use super::Cpu;
use super::team::step_for;
use super::view::{Input, Rows};
use crate::block::Block;
use crate::dtype::DType::{self, *};
use crate::error::Result;
use crate::float16::{before_narrowing, narrow_bfloat16, narrow_float16, widen_bfloat16, widen_float16};
use crate::number::Element;
use crate::simd::{F32x4, F64x2, I32x4, Real};
use crate::slots::{self, Slots, assume_filled};
use std::mem::MaybeUninit;
use std::rc::Rc;

/// `run(out, x, count)`. Unsafe: both must have `count` elements of their dtypes.
type Loop = unsafe fn(*mut u8, *const u8, usize);

macro_rules! convert {
    ($from:ty => $to:ty) => { convert!($from => $to, |value| value as $to) };
    // With a rule for four elements at a time, which takes a `$four` and gives a `$result`.
    ($from:ty => $to:ty; $four:ty => $result:ty, $rule:expr) => {
        |out: *mut u8, x: *const u8, count: usize| {
            let (fours, rest): (Loop, Loop) = (convert!($four => $result, $rule), convert!($from => $to));
            // SAFETY: this is only called as a `Loop`, and the two calls share its arrays.
            unsafe {
                fours(out, x, count / 4);
                rest(out.add((count & !3) * size_of::<$to>()), x.add((count & !3) * size_of::<$from>()), count % 4);
            }
        }
    };
    ($from:ty => $to:ty, $rule:expr) => {
        |out: *mut u8, x: *const u8, count: usize| {
            let rule: fn($from) -> $to = $rule;
            for i in 0..count {
                // SAFETY: this is only called as a `Loop`, whose caller promises both arrays.
                unsafe { out.cast::<$to>().add(i).write_unaligned(rule(x.cast::<$from>().add(i).read_unaligned())) };
            }
        }
    };
}

/// Rows of (from any of these, to any of these, how). Integers wrap, floats round to nearest even, and a float
/// becomes an integer by truncating and saturating.
static CONVERSIONS: &[(&[DType], &[DType], Loop)] = &[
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

/// One row of the table, for one pair of dtypes.
#[derive(Clone, Copy)]
pub struct Conversion {
    run: Loop,
    from: DType,
    to: DType,
}

impl Conversion {
    #[inline(never)]
    fn find(from: DType, to: DType) -> Option<Self> {
        let row = CONVERSIONS.iter().find(|(sources, targets, _)| sources.contains(&from) && targets.contains(&to));
        row.map(|row| Self { run: row.2, from, to })
    }

    /// The pair is one that kernels use.
    pub fn new(from: DType, to: DType) -> Self {
        Self::find(from, to).expect("a conversion in the table")
    }

    /// Converts the elements of `x` into the start of `out`, and gives that part of it.
    pub fn write<'a>(&self, out: Slots<'a, u8>, x: &[u8]) -> &'a mut [u8] {
        let count = x.len() / self.from.size();
        let out = &mut out[..count * self.to.size()];
        // SAFETY: both have `count` elements, and the loop writes them all.
        unsafe {
            (self.run)(out.as_mut_ptr().cast(), x.as_ptr(), count);
            assume_filled(out)
        }
    }
}

/// The conversions that make a cast. A pair that has no row goes through a dtype that loses nothing, and one that ends
/// in a 16-bit float always through float32.
fn route(from: DType, to: DType) -> (Conversion, Option<Conversion>) {
    let (is_half, widest) = (to.widened() != to, if from.is_float() { Float64 } else { Int64 });
    let between = if is_half { Float32 } else { widest };
    match Conversion::find(from, to).filter(|_| !is_half || from == Float32) {
        Some(direct) => (direct, None),
        None => (Conversion::new(from, between), Some(Conversion::new(between, to))),
    }
}

/// One element in a dtype that holds all of its own.
pub fn widen(element: Element, from: DType, to: DType) -> Element {
    if from == to {
        return element;
    }
    let (mut wide, mut room) = (Element::default(), [MaybeUninit::uninit(); 8]);
    wide.0[..to.size()].copy_from_slice(Conversion::new(from, to).write(&mut room, &element.0[..from.size()]));
    wide
}

impl Cpu {
    /// As `Engine::cast`.
    pub(super) fn convert(&self, x: &Rc<Block>, from: DType, to: DType) -> Result<Block> {
        self.convert_by(route(from, to), x)
    }

    /// Turns accumulated values into the dtype that they were widened from, with one rounding.
    pub(super) fn narrow(&self, x: Block, from: DType, to: DType) -> Result<Block> {
        self.convert_by((Conversion::new(from, to), None), &Rc::new(x))
    }

    fn convert_by(&self, (first, second): (Conversion, Option<Conversion>), x: &Rc<Block>) -> Result<Block> {
        const BATCH: usize = 512;
        let (from, to) = (first.from.size(), second.unwrap_or(first).to.size());
        let (count, x) = (x.size() / from, Input::<u8>::new(x));
        self.team(count, 8).build([count, to], step_for(8), move |run, out, _| {
            let x = Rows::new(&x, from).part(run).items;
            let Some(second) = second else { return first.write(out, x) };
            let mut between = [const { MaybeUninit::<u64>::uninit() }; BATCH];
            for (out, x) in out.chunks_mut(BATCH * to).zip(x.chunks(BATCH * from)) {
                second.write(out, first.write(slots::cast(&mut between), x));
            }
            // SAFETY: there is a batch of `x` for each batch of the output.
            unsafe { assume_filled(out) }
        })
    }
}

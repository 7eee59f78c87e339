//! The exact min and max: streams rows as `stream` does, and records which element each slot holds.

use super::stream::Stream;
use crate::cpu::lane::Lane;
use crate::cpu::memory::Ptr;
use crate::simd::{F32x4, I32x4, Lanes, Mask, Scalar};

/// A slot that holds no element yet.
pub const NONE: i32 = -1;

/// What the kernel needs besides the rows.
pub struct Contest<'a> {
    /// int32, in the shape of the output.
    pub winners: Ptr,
    /// The number of each streamed row's element. Without it they count up from `first`.
    pub elements: Option<&'a [u32]>,
    pub first: usize,
    pub largest: bool,
    pub ignore_nan: bool,
}

/// Unsafe: as a `Streamer`, and `winners` has the same rows as the output.
pub type Judge = unsafe fn(&Stream, &Contest);

#[inline(always)]
unsafe fn step<V: Lanes, I: Lanes<Scalar = i32, Mask = V::Mask>>(
    out: *mut V::Scalar,
    winners: *mut i32,
    x: *const V::Scalar,
    element: i32,
    contest: &Contest,
) {
    // SAFETY: the caller leaves a whole vector at all three.
    unsafe {
        let (held, holder, value) = (V::load(out), I::load(winners), V::load(x));
        let beats = if contest.largest { held.less(value) } else { value.less(held) }.or(holder.less(I::splat(0)));
        let wins = if contest.ignore_nan {
            beats.unless(value.is_nan())
        } else {
            beats.or(value.is_nan().unless(held.is_nan()))
        };
        V::select(wins, value, held).store(out);
        I::select(wins, I::splat(element), holder).store(winners);
    }
}

unsafe fn run<T: Scalar, V: Lanes<Scalar = T>, I: Lanes<Scalar = i32, Mask = V::Mask>>(
    stream: &Stream,
    contest: &Contest,
) {
    for j in 0..stream.targets.len() {
        let element = contest.elements.map_or((contest.first + j) as i32, |elements| elements[j] as i32);
        // SAFETY: the caller promises each row, and no step passes the end of one.
        unsafe {
            let (target, x) = stream.pair::<T>(j);
            let (out, winners) = (stream.out.cast::<T>().add(target), contest.winners.cast::<i32>().add(target));
            let mut column = 0;
            while V::LANES > 1 && column + V::LANES <= stream.width {
                step::<V, I>(out.add(column), winners.add(column), x.add(column), element, contest);
                column += V::LANES;
            }
            for column in column..stream.width {
                step::<T, i32>(out.add(column), winners.add(column), x.add(column), element, contest);
            }
        }
    }
}

pub fn judge(lane: Lane) -> Judge {
    match lane {
        Lane::FLOAT32 => run::<f32, F32x4, I32x4>,
        Lane::Int32 => run::<i32, I32x4, I32x4>,
        Lane::FLOAT64 => run::<f64, f64, i32>,
        Lane::Int64 => run::<i64, i64, i32>,
    }
}

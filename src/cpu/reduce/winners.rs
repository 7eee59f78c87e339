//! The exact min and max: streams rows as `stream` does, and records which element each slot holds.

use super::stream::Stream;
use crate::cpu::messages::Picks;
use crate::dtype::DType;
use crate::simd::{F32x4, I32x4, Lanes, Mask, Scalar};
use bytemuck::cast_slice_mut;

/// A slot that holds no element yet.
pub const NONE: i32 = -1;

/// What the kernel needs besides the rows.
pub struct Contest<'a> {
    /// The number of each streamed row's element.
    pub elements: Picks<'a>,
    pub largest: bool,
    pub ignore_nan: bool,
}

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
    out: &mut [T],
    winners: &mut [i32],
    stream: &Stream<T>,
    contest: &Contest,
) {
    for j in 0..stream.targets.len() {
        let element = match contest.elements {
            Picks::Run { first, .. } => (first + j) as i32,
            Picks::At(elements) => elements[j] as i32,
        };
        // SAFETY: the caller promises each row, and no step passes the end of one.
        unsafe {
            let (target, x) = stream.pair(j);
            let (out, winners) = (out.as_mut_ptr().add(target), winners.as_mut_ptr().add(target));
            let mut column = 0;
            while V::LANES > 1 && column + V::LANES <= stream.x.width {
                step::<V, I>(out.add(column), winners.add(column), x.add(column), element, contest);
                column += V::LANES;
            }
            for column in column..stream.x.width {
                step::<T, i32>(out.add(column), winners.add(column), x.add(column), element, contest);
            }
        }
    }
}

/// `winners` has the shape of `out`.
///
/// # Safety
/// As `stream::fold_rows`.
#[inline(never)]
pub unsafe fn judge<T: Scalar>(out: &mut [T], winners: &mut [i32], stream: &Stream<T>, contest: &Contest) {
    assert!(out.len() == winners.len());
    let Stream { targets, x, rows } = *stream;
    // SAFETY: the caller's promise. Only values of 32 bits share a vector's mask with their winners.
    unsafe {
        if T::DTYPE == DType::Float32 {
            run::<f32, F32x4, I32x4>(cast_slice_mut(out), winners, &Stream { targets, x: x.cast(), rows }, contest)
        } else if T::DTYPE == DType::Int32 {
            run::<i32, I32x4, I32x4>(cast_slice_mut(out), winners, &Stream { targets, x: x.cast(), rows }, contest)
        } else {
            run::<T, T, i32>(out, winners, stream, contest)
        }
    }
}

//! The one nearest of a few points, as in k-means. Each lane of a vector is a query, so nothing is gathered or sorted.

use super::TOGETHER;
use super::search::is_plain;
use super::tree::Tree;
use crate::kernel::Nearest;
use crate::simd::{F32x4, Float, Lanes};
use std::mem::MaybeUninit;
use std::ops::Range;

/// The most coordinates that a point may have.
pub const WIDEST: usize = 32;

/// The distance key and the number of the nearest point of a cloud, for each of at most `TOGETHER` queries. It is `None`
/// if any of those keys needs more than a plain square.
#[inline(never)]
pub fn nearest_of_each(
    points: &Tree,
    [start, end]: [usize; 2],
    queries: &Tree,
    batch: Range<usize>,
) -> Option<[(u32, u32); TOGETHER]> {
    let mut turned = [const { MaybeUninit::<[f32; TOGETHER]>::uninit() }; WIDEST];
    let (turned, rows) = (&mut turned[..points.width], queries.point(batch.start).as_ptr());
    let (mut least, mut numbers) = (F32x4::zeros::<2>(), F32x4::zeros::<2>());
    // SAFETY: the queries of the batch lie side by side, and spare lanes repeat the last. Each row of `turned` is written
    // before it is read, and has two vectors.
    let [squares, numbers] = unsafe {
        for (axis, lanes) in turned.iter_mut().enumerate() {
            let lanes = lanes.as_mut_ptr().cast::<f32>();
            unroll!(k < TOGETHER => *lanes.add(k) = *rows.add(k.min(batch.len() - 1) * points.width + axis));
        }
        unroll!(k < 2 => least[k] = F32x4::splat(f32::INFINITY));
        for number in start..end {
            let mut sums = F32x4::zeros::<2>();
            for (lanes, &own) in turned.iter().zip(points.point(number)) {
                unroll!(k < 2 => {
                    let gap = F32x4::splat(own).sub(F32x4::load(lanes.as_ptr().cast::<f32>().add(4 * k)));
                    sums[k] = sums[k].add(gap.mul(gap));
                });
            }
            unroll!(k < 2 => {
                numbers[k] = F32x4::select(sums[k].less(least[k]), F32x4::splat(f32::from_bits(number as u32)), numbers[k]);
                least[k] = least[k].lesser_of(sums[k]);
            });
        }
        std::mem::transmute::<[[F32x4; 2]; 2], [[f32; TOGETHER]; 2]>([least, numbers])
    };
    let mut found = [(0, 0); TOGETHER];
    for ((slot, square), number) in found.iter_mut().zip(squares).zip(numbers) {
        *slot = is_plain(square).then(|| (square.to_bits() + Nearest::KEY_BIAS, number.to_bits()))?;
    }
    Some(found)
}

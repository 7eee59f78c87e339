//! The register kernel: reduces sorted groups of float32 rows, with up to eight vectors of a row in registers.
//!
//! It makes one pass over a run of groups for each block of columns, and writes each output once.

use super::fold::{Fold, Max, Min, Sum};
use crate::cpu::memory::Ptr;
use crate::reduce::Folding;
use crate::simd::{F32x4, Lanes, Mask};

/// Group `g` is members `offsets[g]..offsets[g + 1]`. Member `j` is row `rows[j]` of `x`, times its weight.
#[derive(Clone, Copy)]
pub struct Sorted<'a> {
    pub out: Ptr,
    pub offsets: &'a [u32],
    /// Null, or the order in which to visit the groups. Only passes of one column over rows in place follow it.
    pub schedule: Ptr,
    pub x: Ptr,
    /// Null where member `j` is row `j`.
    pub rows: Ptr,
    /// `heads` for each member, or null. There are `rows` then.
    pub weights: Ptr,
    pub heads: usize,
    pub width: usize,
    /// What a group starts from: one with members, and an empty one.
    pub starts: [f32; 2],
}

const IN_PLACE: u8 = 0;
const INDEXED: u8 = 1;
const WEIGHTED: u8 = 2;

/// Reduces `N` vectors of each row. The pointers in `job` are at the block's first column and head.
#[inline(never)]
unsafe fn pass<V: Lanes<Scalar = f32>, F: Fold, const N: usize, const MEMBERS: u8>(job: &Sorted) -> bool {
    let Sorted { offsets, heads, ref starts, .. } = *job;
    let (x, rows, schedule, row_bytes) = (job.x, job.rows.cast::<u32>(), job.schedule.cast::<u32>(), 4 * job.width);
    let (mut j, mut out, mut weights) =
        (offsets[0] as usize, job.out, job.weights.at((4 * heads).wrapping_mul(offsets[0] as usize)));
    let mut seen = V::splat(0.0);
    for (turn, &end) in offsets[1..].iter().enumerate() {
        let mut end = end as usize;
        // SAFETY: `reduce` stays within each row, and its caller promises the members, their rows and the output.
        // A schedule has each group's number once.
        unsafe {
            if V::LANES == 1 && MEMBERS == IN_PLACE && !schedule.is_null() {
                let group = *schedule.add(turn) as usize;
                (j, end, out) = (
                    *offsets.get_unchecked(group) as usize,
                    *offsets.get_unchecked(group + 1) as usize,
                    job.out.at(group * row_bytes),
                );
            }
            let (start, mut totals) = (V::splat(starts[usize::from(j == end)]), V::zeros::<N>());
            unroll!(k < N => totals[k] = start);
            while j != end {
                let row = x.at(if MEMBERS == IN_PLACE { j } else { *rows.add(j) as usize } * row_bytes).cast::<f32>();
                let weight = V::splat(if MEMBERS == WEIGHTED { weights.cast::<f32>().read() } else { 1.0 });
                let mut sum = weight;
                unroll!(k < N => {
                    let value = V::load(row.add(k * V::LANES));
                    let value = if MEMBERS == WEIGHTED { value.mul(weight) } else { value };
                    totals[k] = F::fold(totals[k], value);
                    sum = if k > 0 { F::watch(sum, value) } else { value };
                });
                (seen, j, weights) = (F::watch(seen, sum), j + 1, weights.at(4 * heads));
            }
            unroll!(k < N => totals[k].store(out.cast::<f32>().add(k * V::LANES)));
        }
        out = out.at(row_bytes);
    }
    seen.is_nan().any()
}

type Pass = unsafe fn(&Sorted) -> bool;

/// The columns in each size of block.
const BLOCKS: [usize; 5] = [1, 4, 8, 16, WIDEST];
/// The most columns that one pass takes.
const WIDEST: usize = 32;

const fn passes<F: Fold, const M: u8>() -> [Pass; 5] {
    [
        pass::<f32, F, 1, M>,
        pass::<F32x4, F, 1, M>,
        pass::<F32x4, F, 2, M>,
        pass::<F32x4, F, 4, M>,
        pass::<F32x4, F, 8, M>,
    ]
}

const fn table<F: Fold>() -> [[Pass; 5]; 3] {
    [passes::<F, IN_PLACE>(), passes::<F, INDEXED>(), passes::<F, WEIGHTED>()]
}

/// Gives whether a min or max may have met a NaN. `folding` is not a product.
///
/// # Safety
/// Every member's row and weights exist, `heads` divides `width`, and `out` has a row for each group.
pub unsafe fn reduce(job: &Sorted, folding: Folding) -> bool {
    let members = usize::from(!job.rows.is_null()) + usize::from(!job.weights.is_null());
    let passes = match folding {
        Folding::Sum => &const { table::<Sum>() },
        Folding::Min => &const { table::<Min>() },
        Folding::Max => &const { table::<Max>() },
        Folding::Prod => unreachable!(),
    };
    let passes = &passes[members];
    let (columns, mut met_nan) = (job.width / job.heads, false);
    for head in 0..job.heads {
        let mut done = 0;
        while done < columns {
            // Of the blocks that fit in a head, take the smallest that covers all its remaining columns, or else the
            // largest. A block that would run past the head's end is moved back, and computes some columns twice.
            let fitting = &BLOCKS[..BLOCKS.partition_point(|&block| block <= columns)];
            let size = fitting.partition_point(|&block| block < columns - done).min(fitting.len() - 1);
            let start = done.min(columns - BLOCKS[size]);
            let at = 4 * (head * columns + start);
            let block = Sorted { out: job.out.at(at), x: job.x.at(at), weights: job.weights.at(4 * head), ..*job };
            // SAFETY: the block lies within this head's columns; the rest is the caller's promise.
            met_nan |= unsafe { passes[size](&block) };
            done = start + BLOCKS[size];
        }
    }
    met_nan
}

//! The register kernel: reduces sorted groups of float32 rows, with up to eight vectors of a row in registers.
//!
//! It makes one pass over a run of groups for each block of columns, and writes each output once.

use super::fold::{Fold, Max, Min, Sum};
use crate::cpu::view::Rows;
use crate::reduce::Folding;
use crate::simd::{F32x4, Lanes, Mask};
use crate::slots::{Slots, assume_filled};
use std::ptr::null;

/// Group `g` is members `offsets[g]..offsets[g + 1]`. Member `j` is row `rows[j]` of `x`, times its weight.
pub struct Sorted<'a> {
    pub offsets: &'a [u32],
    /// The order in which to visit the groups. Only passes of one column over rows in place follow it.
    pub schedule: Option<&'a [u32]>,
    pub x: Rows<'a, f32>,
    /// Without them, member `j` is row `j`.
    pub rows: Option<&'a [u32]>,
    /// A row for each member from the first group's on, with a weight for each head: an equal share of the columns. They
    /// need `rows`.
    pub weights: Option<Rows<'a, f32>>,
    /// What a group starts from: one with members, and an empty one.
    pub starts: [f32; 2],
}

/// Where one block of columns starts in the output and in `x`, and where its head starts in the weights.
struct Columns {
    out: *mut f32,
    x: *const f32,
    weights: *const f32,
}

const IN_PLACE: u8 = 0;
const INDEXED: u8 = 1;
const WEIGHTED: u8 = 2;

/// Reduces `N` vectors of each row.
#[inline(never)]
unsafe fn pass<V: Lanes<Scalar = f32>, F: Fold, const N: usize, const MEMBERS: u8>(job: &Sorted, at: &Columns) -> bool {
    let Sorted { offsets, ref starts, .. } = *job;
    let (rows, schedule) = (job.rows.map_or(null(), <[u32]>::as_ptr), job.schedule.map_or(null(), <[u32]>::as_ptr));
    let (x, row_bytes, heads) = (at.x, 4 * job.x.width, job.weights.map_or(0, |weights| weights.width));
    let (mut j, mut out, mut weights) = (offsets[0] as usize, at.out, at.weights);
    let mut seen = V::splat(0.0);
    for (number, &end) in offsets[1..].iter().enumerate() {
        let mut end = end as usize;
        // SAFETY: `reduce` stays within each row, and its caller promises the members, their rows and the output.
        // A schedule has each group's number once.
        unsafe {
            if V::LANES == 1 && MEMBERS == IN_PLACE && !schedule.is_null() {
                let group = *schedule.add(number) as usize;
                (j, end, out) = (
                    *offsets.get_unchecked(group) as usize,
                    *offsets.get_unchecked(group + 1) as usize,
                    at.out.byte_add(group * row_bytes),
                );
            }
            let (start, mut totals) = (V::splat(starts[usize::from(j == end)]), V::zeros::<N>());
            unroll!(k < N => totals[k] = start);
            while j != end {
                let row = x.byte_add(if MEMBERS == IN_PLACE { j } else { *rows.add(j) as usize } * row_bytes);
                let weight = V::splat(if MEMBERS == WEIGHTED { *weights } else { 1.0 });
                let mut sum = weight;
                unroll!(k < N => {
                    let value = V::load(row.add(k * V::LANES));
                    let value = if MEMBERS == WEIGHTED { value.mul(weight) } else { value };
                    totals[k] = F::fold(totals[k], value);
                    sum = if k > 0 { F::watch(sum, value) } else { value };
                });
                (seen, j, weights) = (F::watch(seen, sum), j + 1, weights.wrapping_add(heads));
            }
            unroll!(k < N => totals[k].store(out.add(k * V::LANES)));
        }
        out = out.wrapping_byte_add(row_bytes);
    }
    seen.is_nan().any()
}

type Pass = unsafe fn(&Sorted, &Columns) -> bool;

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

/// Writes a row of `out` for each group, and gives whether a min or max may have met a NaN. `folding` is not a product.
///
/// # Safety
/// The offsets never fall, every member's row and weights exist, and a schedule has each group's number once.
pub unsafe fn reduce<'a>(out: Slots<'a, f32>, job: &Sorted, folding: Folding) -> (&'a mut [f32], bool) {
    let (width, heads) = (job.x.width, job.weights.map_or(1, |weights| weights.width));
    assert!(out.len() == (job.offsets.len() - 1) * width && width.is_multiple_of(heads));
    let members = usize::from(job.rows.is_some()) + usize::from(job.weights.is_some());
    let passes = match folding {
        Folding::Sum => &const { table::<Sum>() },
        Folding::Min => &const { table::<Min>() },
        Folding::Max => &const { table::<Max>() },
        Folding::Prod => unreachable!(),
    };
    let passes = &passes[members];
    let (columns, mut met_nan) = (width / heads, false);
    for head in 0..heads {
        let mut done = 0;
        while done < columns {
            // Of the blocks that fit in a head, take the smallest that covers all its remaining columns, or else the
            // largest. A block that would run past the head's end is moved back, and computes some columns twice.
            let fitting = &BLOCKS[..BLOCKS.partition_point(|&block| block <= columns)];
            let size = fitting.partition_point(|&block| block < columns - done).min(fitting.len() - 1);
            let start = done.min(columns - BLOCKS[size]);
            let (first, weights) =
                (head * columns + start, job.weights.map_or(null(), |weights| weights.items.as_ptr()));
            let block = Columns {
                out: out.as_mut_ptr().wrapping_add(first).cast(),
                x: job.x.items.as_ptr().wrapping_add(first),
                weights: weights.wrapping_add(head),
            };
            // SAFETY: the block lies within this head's columns; the rest is the caller's promise.
            met_nan |= unsafe { passes[size](job, &block) };
            done = start + BLOCKS[size];
        }
    }
    // SAFETY: the blocks cover every column, and each pass writes them in every row.
    (unsafe { assume_filled(out) }, met_nan)
}

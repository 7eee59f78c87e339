//! Matrix products, with the bias and the activation of a dense layer.
//!
//! A task makes one block of one result, by one of two kernels: `tiles` for most shapes, and `dots` where a tile would
//! be mostly empty. A small result has too few blocks for threads to share, so if its sums are long they are also cut
//! into *stretches*. Each stretch gives a whole result, and those are added up in order. The kernel and the stretches
//! depend on the shapes alone, so the bits do not depend on the number of threads.

mod dots;
pub(super) mod sums;
pub(super) mod tiles;

use super::Cpu;
use super::epilogue::Finisher;
use super::formulas::kernel_of;
use super::scratch::Scratch;
use super::view::{Input, Output};
use crate::block::{Blank, Block};
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::kernel::{Axis, Buffer, Epilogue, Lines, Product};
use crate::pointwise::Binary;
use sums::{Side, Sums};

/// The side of the largest block. Each block copies its part of `b`, so a narrower one is taller, with the same area.
const BLOCK: usize = 512;
/// The fewest products in the sum of a stretch, and the most stretches.
const SHORTEST_STRETCH: usize = 4096;
const MOST_STRETCHES: usize = 64;
/// The most values that the stretches' results may have together.
const STRETCH_ROOM: usize = 1 << 20;
/// About how many products a task has, at least.
const TASK: usize = 1 << 16;

/// A batch of matrices, as tasks hold it.
struct Operand {
    values: Input<f32>,
    count: usize,
    strides: [usize; 2],
}

impl Operand {
    /// The last matrix starts at `farthest`.
    fn new(lines: Lines, depth: usize, farthest: usize) -> Self {
        let values = Input::checked(lines.values, farthest + lines.count * depth);
        Self { values, count: lines.count, strides: lines.strides(depth) }
    }

    /// The matrix that starts at `offset`.
    fn matrix(&self, offset: usize) -> Side<'_> {
        let [across, along] = self.strides;
        Side { values: &self.values[offset..], count: self.count, across, along }
    }
}

impl Cpu {
    pub(super) fn multiply_lines(&self, job: &Product) -> Result<Buffer> {
        let (depth, count, batches) = (job.depth, job.count(), *job.batches);
        if count == 0 {
            return Ok(self.hold(Block::zeroed(0, 1)?));
        }
        let [far_a, far_b, _] = batches.farthest();
        let (a, b) = (Operand::new(job.a, depth, far_a), Operand::new(job.b, depth, far_b));
        let (rows, columns, uses_dots) = (a.count, b.count, dots::suits(&a.matrix(0), &b.matrix(0), depth));

        let stretches = (depth / SHORTEST_STRETCH).min(STRETCH_ROOM / count).clamp(1, MOST_STRETCHES);
        let stretch = depth.div_ceil(stretches).next_multiple_of(16);
        // The first stretch's result goes to the output itself.
        let (mut out, mut parts) = (Blank::new(count, 4)?, Blank::new(stretches - 1, 4 * count)?);
        // A multiplication and an addition take about as long as moving a byte.
        let team = self.team(count, depth.max(8));
        let wanted = if team.size() > 1 { (4 * team.size()).div_ceil(stretches * batches.count()) } else { 1 };
        let tallest = if uses_dots { TASK / depth.max(1) } else { BLOCK * BLOCK / columns.min(BLOCK) };
        let tall = rows.div_ceil(wanted).min(tallest).max(32).next_multiple_of(4);
        let wide = columns.div_ceil(wanted.div_ceil(rows.div_ceil(tall))).clamp(32, BLOCK).next_multiple_of(8);
        let (down, across) = (rows.div_ceil(tall), columns.div_ceil(wide));
        let scratch = Scratch::new(
            team,
            if uses_dots { 0 } else { tiles::scratch_size(&a.matrix(0), wide.min(columns), depth) },
        )?;

        let (to, later, pairs) =
            (Output::new(out.slots(), columns), Output::new(parts.slots(), columns), batches.count());
        let bias = job.epilogue.bias.map(|bias| Input::<f32>::checked(bias, columns));
        let activating = Epilogue { bias: None, ..job.epilogue };
        let activation = (stretches == 1 && !activating.is_empty()).then(|| Finisher::new(activating));
        let step = TASK / (tall.min(rows) * wide.min(columns)).saturating_mul(stretch + 1) + 1;
        // Placing a block takes longer than a tiny product. So where each is a whole result, a step leads to the next.
        let next = batches
            .last()
            .filter(|_| stretches * down * across == 1)
            .map_or(Axis { size: 1, strides: [0; 3] }, |axis| *axis);
        team.each(stretches * pairs * down * across, step, move |numbers, seat| {
            let mut number = numbers.start;
            while number < numbers.end {
                let (column, row, rest) =
                    (number % across * wide, number / across % down * tall, number / across / down);
                let (pair, part) = (rest % pairs, rest / pairs);
                let ([at_a, at_b, _], skipped) = (batches.offsets(pair), depth.min(part * stretch));
                let (out, earlier) = if part == 0 { (to, 0) } else { (later, (part - 1) * pairs) };
                let mut sums = Sums {
                    out,
                    pitch: columns,
                    row: (earlier + pair) * rows + row,
                    column,
                    a: a.matrix(at_a).part(row, tall, skipped),
                    b: b.matrix(at_b).part(column, wide, skipped),
                    depth: stretch.min(depth - skipped),
                    bias: bias.as_ref().filter(|_| part == 0).map(|bias| &bias[column..]),
                };
                let (first, blocks) = (sums.corner(), (next.size - pair % next.size).min(numbers.end - number));
                for _ in 0..blocks {
                    // SAFETY: the operands were checked above, and these blocks are this task's.
                    unsafe { if uses_dots { dots::multiply(&sums) } else { tiles::multiply(&sums, scratch.of(seat)) } }
                    (sums.a, sums.b) = (sums.a.moved(next.strides[0]), sums.b.moved(next.strides[1]));
                    sums.row += rows;
                }
                if let Some(activation) = &activation {
                    // Whole rows are activated as one run.
                    let (runs, length) =
                        if across == 1 { (1, blocks * sums.a.count * columns) } else { (sums.a.count, sums.b.count) };
                    for run in 0..runs {
                        // SAFETY: this task has just written these results.
                        activation.apply(unsafe { std::slice::from_raw_parts_mut(first.add(run * columns), length) });
                    }
                }
                number += blocks;
            }
        })?;
        // SAFETY: the blocks cover the result of every stretch.
        let (mut out, parts) = unsafe { (out.assume_filled(), parts.assume_filled()) };
        if stretches > 1 {
            let add = kernel_of(Binary::Add, Float32);
            parts.items::<f32>().chunks(count).for_each(|part| add.update(out.items_mut(), Some(part)));
            Finisher::new(activating).apply(out.items_mut());
        }
        Ok(self.hold(out))
    }
}

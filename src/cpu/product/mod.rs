//! Matrix products, with the bias and the activation of a dense layer.
//!
//! A task makes one block of one result, by one of two kernels: `tiles` for most shapes, and `dots` where a tile would
//! be mostly empty. A small result has too few blocks for threads to share, so if its sums are long they are also cut
//! into *stretches*. Each stretch gives a whole result, and those are added up in order. The kernel and the stretches
//! depend on the shapes alone, so the bits do not depend on the number of threads.

mod dots;
mod tiles;

use super::Cpu;
use super::epilogue::Finisher;
use super::memory::Ptr;
use super::scratch::Scratch;
use super::zip::{kernel_of, zip};
use crate::block::Block;
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::kernel::{Axis, Buffer, Lines, Product};
use crate::pointwise::Binary;

/// The side of the largest block. Each block copies its part of `b`, so a narrower one is taller, with the same area.
const BLOCK: usize = 512;
/// The fewest products in the sum of a stretch, and the most stretches.
const SHORTEST_STRETCH: usize = 4096;
const MOST_STRETCHES: usize = 64;
/// The most values that the stretches' results may have together.
const STRETCH_ROOM: usize = 1 << 20;
/// About how many products a task has, at least.
const TASK: usize = 1 << 16;

/// Some of the lines of an operand, as `kernel::Lines` has them.
#[derive(Clone, Copy)]
struct Side {
    values: Ptr,
    count: usize,
    /// What a step to the next line adds, and a step along a line, in elements.
    across: usize,
    along: usize,
}

impl Side {
    fn new(lines: Lines, depth: usize, farthest: usize) -> Self {
        let [across, along] = lines.strides(depth);
        Self {
            values: Ptr::input(lines.values, 4 * (farthest + lines.count * depth)),
            count: lines.count,
            across,
            along,
        }
    }

    /// At most `most` lines from `line` on, without their first `skipped` values.
    #[inline(never)]
    fn part(&self, line: usize, most: usize, skipped: usize) -> Self {
        let values = self.values.at(4 * (line * self.across + skipped * self.along));
        Self { values, count: most.min(self.count - line), ..*self }
    }
}

/// `out[i][j] = bias[j] + line i of a · line j of b`
#[derive(Clone, Copy)]
struct Sums {
    out: Ptr,
    /// The length of a whole row of the result.
    pitch: usize,
    a: Side,
    b: Side,
    depth: usize,
    /// Null where there is none.
    bias: Ptr,
}

impl Cpu {
    pub(super) fn multiply_lines(&self, job: &Product) -> Result<Buffer> {
        let (depth, count, batches) = (job.depth, job.count(), *job.batches);
        let out = Block::new(count, 4)?;
        if count == 0 {
            return Ok(self.hold(out));
        }
        let [far_a, far_b, _] = batches.farthest();
        let (a, b) = (Side::new(job.a, depth, far_a), Side::new(job.b, depth, far_b));
        let (rows, columns, uses_dots) = (a.count, b.count, dots::suits(&a, &b, depth));

        let stretches = (depth / SHORTEST_STRETCH).min(STRETCH_ROOM / count).clamp(1, MOST_STRETCHES);
        let stretch = depth.div_ceil(stretches).next_multiple_of(16);
        // The first stretch's result goes to the output itself.
        let parts = Block::new(stretches - 1, 4 * count)?;
        // A multiplication and an addition take about as long as moving a byte.
        let team = self.team(count, depth.max(8));
        let wanted = if team.size() > 1 { (4 * team.size()).div_ceil(stretches * batches.count()) } else { 1 };
        let tallest = if uses_dots { TASK / depth.max(1) } else { BLOCK * BLOCK / columns.min(BLOCK) };
        let tall = rows.div_ceil(wanted).min(tallest).max(32).next_multiple_of(4);
        let wide = columns.div_ceil(wanted.div_ceil(rows.div_ceil(tall))).clamp(32, BLOCK).next_multiple_of(8);
        let (down, across) = (rows.div_ceil(tall), columns.div_ceil(wide));
        let scratch =
            Scratch::new(team, if uses_dots { 0 } else { tiles::scratch_bytes(&a, wide.min(columns), depth) })?;

        let (to, later, pairs) = (Ptr::of(&out), Ptr::of(&parts), batches.count());
        let bias = job.epilogue.bias.map_or(Ptr::NULL, |bias| Ptr::input(bias, 4 * columns));
        let activation = Finisher::new(crate::kernel::Epilogue { bias: None, ..job.epilogue }, 1);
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
                let result = if part == 0 { to } else { later.at(4 * (part - 1) * count) };
                let mut sums = Sums {
                    out: result.at(4 * ((pair * rows + row) * columns + column)),
                    pitch: columns,
                    a: Side { values: a.values.at(4 * at_a), ..a }.part(row, tall, skipped),
                    b: Side { values: b.values.at(4 * at_b), ..b }.part(column, wide, skipped),
                    depth: stretch.min(depth - skipped),
                    bias: if bias.is_null() || part > 0 { Ptr::NULL } else { bias.at(4 * column) },
                };
                let (first, blocks) = (sums.out, (next.size - pair % next.size).min(numbers.end - number));
                // Whole rows are activated as one run.
                let (runs, length) =
                    if across == 1 { (1, blocks * sums.a.count * columns) } else { (sums.a.count, sums.b.count) };
                // SAFETY: the operands were checked above, these blocks are this task's, and scratch was sized for one.
                unsafe {
                    for _ in 0..blocks {
                        if uses_dots {
                            dots::multiply(&sums)
                        } else {
                            tiles::multiply(&sums, scratch.of(seat))
                        }
                        sums.a.values = sums.a.values.at(4 * next.strides[0]);
                        sums.b.values = sums.b.values.at(4 * next.strides[1]);
                        sums.out = sums.out.at(4 * rows * columns);
                    }
                    for run in 0..if stretches == 1 { runs } else { 0 } {
                        activation.apply(first.at(4 * run * columns), length);
                    }
                }
                number += blocks;
            }
        })?;
        if stretches > 1 {
            let add = kernel_of(Binary::Add, Float32);
            // SAFETY: every task has ended, and each stretch has a whole result.
            unsafe {
                (1..stretches).for_each(|part| zip(&add, to, to, later.at(4 * (part - 1) * count), count));
                activation.apply(to, count);
            }
        }
        Ok(self.hold(out))
    }
}

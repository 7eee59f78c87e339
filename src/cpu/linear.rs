//! The dense layer. Each output is its bias plus its products, added in the order of the inputs.
//!
//! The weights are copied into panels of eight outputs, input by input. A tile of four rows by one panel then keeps its
//! 32 sums in eight registers, and each step loads two vectors of weights and one value from each row. Large weights
//! are taken a slab at a time, so the copy stays small.

use super::Cpu;
use super::memory::{Ptr, block_of};
use super::zip::{kernel_of, zip};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Linear};
use crate::simd::{F32x4, Lanes};
use std::ops::Range;

const ROWS: usize = 4;
const PANEL: usize = 8;
/// A task's rows are read once for each panel, so they should stay in the second-level cache.
const TASK_BYTES: usize = 128 << 10;
/// The most weights in a slab, and the most inputs that one spans.
const SLAB: usize = 128 << 10;
const SLAB_DEPTH: usize = 2048;

/// The weights from some of the inputs to some of the outputs.
#[derive(Clone, Copy)]
struct Slab {
    /// Each panel is its biases and then its weights. Outputs past the last are zeros.
    panels: Ptr,
    depth: usize,
    columns: usize,
    /// Whether sums start from the biases. Otherwise they go on from what earlier slabs left in the output.
    is_first: bool,
    /// The lengths of the whole rows of `x` and of the output.
    inputs: usize,
    outputs: usize,
}

fn pack(job: &Linear, inputs: Range<usize>, outputs: Range<usize>) -> Result<Block> {
    let steps = inputs.len() + 1;
    let mut block = Block::zeroed(outputs.len().next_multiple_of(PANEL), 4 * steps)?;
    let (packed, weights) = (block.items_mut::<f32>(), block_of(job.weight).items::<f32>());
    for (column, output) in outputs.enumerate() {
        let (panel, _) = packed[column / PANEL * PANEL * steps..].as_chunks_mut::<PANEL>();
        panel[0][column % PANEL] = job.bias.map_or(0.0, |bias| block_of(bias).items()[output]);
        for (step, &weight) in panel[1..].iter_mut().zip(&weights[output * job.inputs..][inputs.clone()]) {
            step[column % PANEL] = weight;
        }
    }
    Ok(block)
}

/// Adds `depth` products to each of `sums`, which is two vectors for each row.
///
/// The loop is shaped for the code that V8 makes of it. Testing for the end after every step stops LLVM from merging
/// steps, which takes more registers than x86 has. Rounding a pointer changes nothing, but lets the constant offsets of
/// the weights be folded into their loads.
///
/// # Safety
/// Each row has `depth` values, and `weights` has a panel's worth for each.
#[inline(always)]
unsafe fn tile(sums: &mut [F32x4; 2 * ROWS], mut rows: [*mut f32; ROWS], weights: Ptr, depth: usize) {
    const STEPS: usize = 4;
    let (mut weights, mut left) = (weights.cast::<f32>(), depth);
    let rounded = |pointer: *mut f32| pointer.map_addr(|address| address & !3);
    loop {
        // SAFETY: the caller's promise, and `left` counts the steps that remain.
        unsafe {
            unroll!(step < STEPS => {
                if left <= step {
                    return;
                }
                let pair = [F32x4::load(weights.add(step * PANEL)), F32x4::load(weights.add(step * PANEL + 4))];
                unroll!(row < ROWS => {
                    let value = F32x4::splat(*rows[row].add(step));
                    unroll!(half < 2 => sums[2 * row + half] = sums[2 * row + half].add(value.mul(pair[half])));
                });
            });
            unroll!(row < ROWS => rows[row] = rounded(rows[row].add(STEPS)));
            (weights, left) = (rounded(weights.add(STEPS * PANEL)), left - STEPS);
        }
    }
}

/// Copies the columns of a panel that is not full. `memory.copy` would be a call out of wasm.
///
/// # Safety
/// Both have `count` values, and that is less than a panel.
#[inline(never)]
unsafe fn copy_columns(to: *mut f32, from: *const f32, count: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        unroll!(k < PANEL - 1 => if k < count { *to.add(k) = *from.add(k) });
    }
}

/// Multiplies up to `ROWS` rows by one panel, of which `columns` exist. A short tile repeats its last row.
///
/// # Safety
/// `x` and `out` are at the slab's first input and the panel's first output, and have `rows` rows, at least one.
#[inline(never)]
unsafe fn multiply(out: Ptr, x: Ptr, panel: Ptr, rows: usize, columns: usize, slab: &Slab) {
    let place = |row: usize| out.cast::<f32>().wrapping_add(row.min(rows - 1) * slab.outputs);
    let (mut sums, mut starts, mut spare) = (F32x4::zeros(), [std::ptr::null_mut(); ROWS], [0.0; PANEL]);
    let spare = spare.as_mut_ptr();
    // SAFETY: the caller's promise. A panel that is not full passes through `spare`.
    unsafe {
        unroll!(row < ROWS => {
            let mut start = if slab.is_first { panel.cast() } else { place(row) };
            if !slab.is_first && columns < PANEL {
                copy_columns(spare, start, columns);
                start = spare;
            }
            unroll!(half < 2 => sums[2 * row + half] = F32x4::load(start.add(4 * half)));
            starts[row] = x.cast::<f32>().add(row.min(rows - 1) * slab.inputs);
        });
        tile(&mut sums, starts, panel.at(4 * PANEL), slab.depth);
        unroll!(row < ROWS => {
            let to = if columns < PANEL { spare } else { place(row) };
            unroll!(half < 2 => sums[2 * row + half].store(to.add(4 * half)));
            if columns < PANEL {
                copy_columns(place(row), spare, columns);
            }
        });
    }
}

impl Cpu {
    pub(super) fn multiply_rows(&self, job: &Linear) -> Result<Buffer> {
        let Linear { rows, inputs, outputs, .. } = *job;
        let out = Block::new(rows * outputs, 4)?;
        if out.size() == 0 {
            return Ok(self.hold(out));
        }
        let (to, x) = (Ptr::of(&out), Ptr::input(job.x, 4 * rows * inputs));
        let activation = job.activation.map(|activation| kernel_of(activation, DType::Float32));
        let deepest = inputs.clamp(1, SLAB_DEPTH);
        let widest = (SLAB / deepest).next_multiple_of(PANEL).min(outputs);
        let step = (TASK_BYTES / 4 / deepest.max(widest)).clamp(1, 256).next_multiple_of(ROWS);

        for input in (0..inputs.max(1)).step_by(deepest) {
            for output in (0..outputs).step_by(widest) {
                let (depth, columns) = (deepest.min(inputs - input), widest.min(outputs - output));
                let panels = pack(job, input..input + depth, output..output + columns)?;
                let slab = Slab { panels: Ptr::of(&panels), depth, columns, is_first: input == 0, inputs, outputs };
                let activation = activation.filter(|_| input + depth == inputs && output + columns == outputs);
                // A multiplication and an addition take about as long as moving a byte.
                self.team(rows * columns, depth).each(rows, step, move |rows, _| {
                    // SAFETY: both arrays have these rows, which are this task's, and the slab lies within them.
                    unsafe {
                        slab.multiply(to.at(4 * output), x.at(4 * input), rows.clone());
                        if let Some(activation) = &activation {
                            let results = to.at(4 * rows.start * outputs);
                            zip(activation, results, results, results, rows.len() * outputs);
                        }
                    }
                })?;
            }
        }
        Ok(self.hold(out))
    }
}

impl Slab {
    /// # Safety
    /// `x` and `out` are at the slab's first input and output in row 0, and have these rows.
    unsafe fn multiply(&self, out: Ptr, x: Ptr, rows: Range<usize>) {
        for column in (0..self.columns).step_by(PANEL) {
            let panel = self.panels.at(4 * column * (self.depth + 1));
            for row in rows.clone().step_by(ROWS) {
                let (out, x) = (out.at(4 * (row * self.outputs + column)), x.at(4 * row * self.inputs));
                // SAFETY: the caller's promise.
                unsafe { multiply(out, x, panel, rows.end - row, self.columns - column, self) };
            }
        }
    }
}

//! The dense layer, register-tiled.
//!
//! The weights are packed into panels of eight outputs, input by input. A tile of four rows by one panel then keeps
//! its eight sums in registers, and each step loads two vectors of weights and one value from each row.

use super::Cpu;
use super::copy::copy;
use super::memory::{Ptr, block_of};
use super::zip::{kernel_of, zip};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Linear};
use crate::simd::{F32x4, Lanes};

const ROWS: usize = 4;
const PANEL: usize = 8;
/// A task's rows are read once for each panel, so they should stay in the second-level cache.
const TASK_BYTES: usize = 128 << 10;

/// Each panel is its biases and then its weights. Outputs past the last are zeros.
fn pack(job: &Linear) -> Result<Block> {
    let Linear { inputs, outputs, .. } = *job;
    let mut block = Block::zeroed(outputs.next_multiple_of(PANEL), (inputs + 1).saturating_mul(4))?;
    let (packed, weights) = (block.items_mut::<f32>(), block_of(job.weight).items::<f32>());
    for output in 0..outputs {
        let (panel, _) = packed[output / PANEL * PANEL * (inputs + 1)..].as_chunks_mut::<PANEL>();
        panel[0][output % PANEL] = job.bias.map_or(0.0, |bias| block_of(bias).items()[output]);
        for (step, &weight) in panel[1..].iter_mut().zip(&weights[output * inputs..][..inputs]) {
            step[output % PANEL] = weight;
        }
    }
    Ok(block)
}

/// # Safety
/// Each row has `inputs` values, and `panel` is a whole panel.
#[inline(always)]
unsafe fn tile(mut rows: [*mut f32; ROWS], panel: *const f32, inputs: usize) -> [F32x4; 2 * ROWS] {
    // SAFETY: the caller's promise.
    unsafe {
        let mut sums = F32x4::zeros();
        unroll!(k < 2 * ROWS => sums[k] = F32x4::load(panel.add(k % 2 * 4)));
        let mut weights = panel.add(PANEL);
        macro_rules! steps {
            ($count:literal) => {{
                unroll!(step < $count => {
                    let pair = [F32x4::load(weights.add(step * PANEL)), F32x4::load(weights.add(step * PANEL + 4))];
                    unroll!(row < ROWS => {
                        let value = F32x4::splat(*rows[row].add(step));
                        unroll!(half < 2 => sums[2 * row + half] = sums[2 * row + half].add(value.mul(pair[half])));
                    });
                });
                weights = weights.add($count * PANEL);
                unroll!(row < ROWS => rows[row] = rows[row].add($count));
            }};
        }
        for _ in 0..inputs / 2 {
            steps!(2);
        }
        for _ in 0..inputs % 2 {
            steps!(1);
        }
        sums
    }
}

/// # Safety
/// `x` and `out` have `rows` rows, at least one, and `packed` is from `pack`.
#[inline(never)]
unsafe fn multiply(out: Ptr, x: Ptr, packed: Ptr, rows: usize, inputs: usize, outputs: usize) {
    for column in (0..outputs).step_by(PANEL) {
        for first in (0..rows).step_by(ROWS) {
            // SAFETY: the caller's promise. A short tile repeats its last row, and stores only the columns that exist.
            unsafe {
                let (mut numbers, mut starts) = ([0; ROWS], [std::ptr::null_mut(); ROWS]);
                unroll!(row < ROWS => {
                    numbers[row] = (first + row).min(rows - 1);
                    starts[row] = x.cast::<f32>().add(numbers[row] * inputs);
                });
                let sums = tile(starts, packed.cast::<f32>().add(column * (inputs + 1)), inputs);
                unroll!(row < ROWS => {
                    let (to, pair) = (out.at(4 * (numbers[row] * outputs + column)), [sums[2 * row], sums[2 * row + 1]]);
                    if column + PANEL <= outputs {
                        pair[0].store(to.cast());
                        pair[1].store(to.at(16).cast());
                    } else {
                        copy(to, Ptr::to(&[pair[0], pair[1]]), 4 * (outputs - column));
                    }
                });
            }
        }
    }
}

impl Cpu {
    pub(super) fn multiply_rows(&self, job: &Linear) -> Result<Buffer> {
        let Linear { rows, inputs, outputs, activation, .. } = *job;
        let out = Block::new(rows * outputs, 4)?;
        if out.size() == 0 {
            return Ok(self.hold(out));
        }
        let (panels, activation) = (pack(job)?, activation.map(|activation| kernel_of(activation, DType::Float32)));
        let (to, x, packed) = (Ptr::of(&out), Ptr::input(job.x, 4 * rows * inputs), Ptr::of(&panels));
        let step = (TASK_BYTES / 4 / inputs.max(outputs)).clamp(1, 256).next_multiple_of(ROWS);
        // A multiplication and an addition take about as long as moving a byte.
        self.team(rows * outputs, inputs).each(rows, step, move |run, _| {
            let (first, count) = (run.start, run.len());
            let to = to.at(4 * first * outputs);
            // SAFETY: both arrays have these rows, which are this task's.
            unsafe {
                multiply(to, x.at(4 * first * inputs), packed, count, inputs, outputs);
                if let Some(activation) = &activation {
                    zip(activation, to, to, to, count * outputs);
                }
            }
        })?;
        Ok(self.hold(out))
    }
}

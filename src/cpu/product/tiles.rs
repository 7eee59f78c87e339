//! The main kernel of a matrix product. Each result is its bias plus its products, added in order.
//!
//! The lines of `b`, the weights, are copied into panels of eight, value by value. A tile of four rows by one panel
//! then keeps its 32 sums in eight registers, and each step loads two vectors of weights and one value from each row.
//! Large weights are taken a slab at a time, so the copy stays small. Rows of `a` are copied only if `a` is transposed.

use super::sums::{Side, Sums};
use crate::block::Block;
use crate::cpu::strided::copy_strided;
use crate::error::Result;
use crate::kernel::Walk;
use crate::simd::{F32x4, Lanes};
use crate::slots::{self, Slots, assume_filled};
use std::mem::MaybeUninit;

const ROWS: usize = 4;
const PANEL: usize = 8;
/// The most values in a band of rows. It is read once for each panel, so it should stay in the second-level cache.
const BAND: usize = 32 << 10;
/// The most weights in a slab.
const SLAB: usize = 128 << 10;

/// Some of the values of some of the lines of `b`. Each panel is its biases and then its weights, and lines past the
/// last are zeros.
struct Slab {
    depth: usize,
    /// Whether sums start from the biases. Otherwise they go on from what earlier slabs left in the output.
    is_first: bool,
    /// How far apart the rows of the band lie, and those of the output.
    inputs: usize,
    outputs: usize,
}

/// The depth and the lines of a full slab, and the rows of a band. Rows that are read in place come fastest when whole.
fn sizes(a: &Side, columns: usize, depth: usize) -> [usize; 3] {
    let deepest = depth.clamp(1, if a.along == 1 { 2048 } else { 248 });
    let widest = (SLAB / deepest).min(columns).next_multiple_of(PANEL);
    [deepest, widest, (BAND / deepest.max(widest)).min(256).min(a.count).next_multiple_of(ROWS)]
}

/// The values in each area of scratch space, for blocks of at most `columns`.
pub fn scratch_size(a: &Side, columns: usize, depth: usize) -> usize {
    let [deepest, widest, _] = sizes(a, columns, depth);
    (widest * (deepest + 1)).max(if a.along == 1 { 0 } else { (a.count * deepest).min(BAND + ROWS * deepest) })
}

/// Copies `depth` values of each line into its panel, from step `first` of the panels on. Those have `steps` in all.
fn pack(panels: Slots<f32>, lines: &Side, [first, depth, steps]: [usize; 3]) {
    let full = lines.count / PANEL;
    for (panel, count, width) in [(0, full, PANEL), (full, 1, lines.count % PANEL)] {
        let axes =
            [[count, PANEL * lines.across, PANEL * steps], [depth, lines.along, PANEL], [width, lines.across, 1]];
        if width > 0 {
            let from = lines.moved(panel * PANEL * lines.across).values;
            copy_strided(&mut panels[PANEL * (panel * steps + first)..], from, &Walk::of_copy(&axes), 1);
        }
    }
}

/// Each area of scratch space has `scratch_size`.
///
/// # Safety
/// The operands cover the block, which is the caller's to write.
pub unsafe fn multiply(sums: &Sums, [panels, copied]: [Slots<f32>; 2]) {
    let (Sums { pitch, a, b, depth, bias, .. }, out) = (*sums, sums.corner());
    let [deepest, widest, tallest] = sizes(&a, b.count, depth);
    for skipped in (0..depth.max(1)).step_by(deepest) {
        for column in (0..b.count).step_by(widest) {
            let (lines, depth) = (b.part(column, widest, skipped), deepest.min(depth - skipped));
            let inputs = if a.along == 1 { a.across } else { depth };
            let (slab, steps) = (Slab { depth, is_first: skipped == 0, inputs, outputs: pitch }, depth + 1);
            for first in (0..lines.count).step_by(PANEL) {
                let zeros = if first + PANEL > lines.count { steps } else { 1 };
                panels[first * steps..][..zeros * PANEL].fill(MaybeUninit::new(0.0));
            }
            if let Some(bias) = bias {
                pack(panels, &Side { values: &bias[column..], across: 1, ..lines }, [0, 1, steps]);
            }
            pack(panels, &lines, [1, depth, steps]);

            for top in (0..a.count).step_by(tallest) {
                let band = a.part(top, tallest, skipped);
                let mut rows = band.values.as_ptr();
                if a.along != 1 {
                    copy_strided(
                        copied,
                        band.values,
                        &Walk::of_copy(&[[band.count, a.across, depth], [depth, a.along, 1]]),
                        1,
                    );
                    rows = copied.as_ptr().cast();
                }
                for first in (0..lines.count).step_by(PANEL) {
                    let panel = panels[first * steps..].as_ptr().cast();
                    for row in (0..band.count).step_by(ROWS) {
                        // SAFETY: the caller's promise. The tile lies within the block, and its panel has been packed.
                        unsafe {
                            let (out, x) =
                                (out.add((top + row) * pitch + column + first), rows.wrapping_add(row * inputs));
                            multiply_tile(out, x, panel, band.count - row, lines.count - first, &slab);
                        }
                    }
                }
            }
        }
    }
}

/// A small matrix and its bias, in panels, for multiplying by it many times.
pub struct Packed {
    panels: Block,
    depth: usize,
    columns: usize,
}

impl Packed {
    pub fn new(lines: &Side, depth: usize, bias: Option<&[f32]>) -> Result<Self> {
        let panels = Block::build(lines.count.next_multiple_of(PANEL) * (depth + 1), |panels| {
            slots::fill(panels, 0.0);
            if let Some(values) = bias {
                pack(panels, &Side { values, across: 1, ..*lines }, [0, 1, depth + 1]);
            }
            pack(panels, lines, [1, depth, depth + 1]);
            // SAFETY: every slot was filled above.
            unsafe { assume_filled(panels) }
        })?;
        Ok(Self { panels, depth, columns: lines.count })
    }

    /// Writes the product of each row of `x`.
    pub fn multiply(&self, out: Slots<f32>, x: &[f32]) {
        let (&Self { depth, columns, .. }, rows) = (self, x.len() / self.depth);
        assert!(out.len() == rows * columns);
        let (slab, out) =
            (Slab { depth, is_first: true, inputs: depth, outputs: columns }, out.as_mut_ptr().cast::<f32>());
        for (first, panel) in (0..).step_by(PANEL).zip(self.panels.items::<f32>().chunks(PANEL * (depth + 1))) {
            for row in (0..rows).step_by(ROWS) {
                // SAFETY: the tile starts within both arrays, and is told how many rows and columns are left.
                unsafe {
                    let (out, x) = (out.add(row * columns + first), x.as_ptr().add(row * depth));
                    multiply_tile(out, x, panel.as_ptr(), rows - row, columns - first, &slab);
                }
            }
        }
    }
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
unsafe fn tile(sums: &mut [F32x4; 2 * ROWS], mut rows: [*const f32; ROWS], mut weights: *const f32, depth: usize) {
    const STEPS: usize = 4;
    let mut left = depth;
    let rounded = |pointer: *const f32| pointer.map_addr(|address| address & !3);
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
unsafe fn multiply_tile(out: *mut f32, x: *const f32, panel: *const f32, rows: usize, columns: usize, slab: &Slab) {
    let place = |row: usize| out.wrapping_add(row.min(rows - 1) * slab.outputs);
    let (mut sums, mut starts, mut spare) = (F32x4::zeros(), [std::ptr::null(); ROWS], [0.0; PANEL]);
    let spare = spare.as_mut_ptr();
    // SAFETY: the caller's promise. A panel that is not full passes through `spare`.
    unsafe {
        unroll!(row < ROWS => {
            let mut start = if slab.is_first { panel } else { place(row) };
            if !slab.is_first && columns < PANEL {
                copy_columns(spare, start, columns);
                start = spare;
            }
            unroll!(half < 2 => sums[2 * row + half] = F32x4::load(start.add(4 * half)));
            starts[row] = x.wrapping_add(row.min(rows - 1) * slab.inputs);
        });
        tile(&mut sums, starts, panel.add(PANEL), slab.depth);
        unroll!(row < ROWS => {
            let to = if columns < PANEL { spare } else { place(row) };
            unroll!(half < 2 => sums[2 * row + half].store(to.add(4 * half)));
            if columns < PANEL {
                copy_columns(place(row), spare, columns);
            }
        });
    }
}

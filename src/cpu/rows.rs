//! Softmax and layer normalisation of float32 rows, each in three passes while the row is in the cache.
//!
//! A long row is worked on four values at a time, and the lanes are merged after each pass. Short rows would leave lanes
//! idle, so four of them are interleaved in scratch space, one in each lane. The passes are the same code either way.

use super::Cpu;
use super::strided::copy_strided;
use super::view::{Input, Rows};
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Buffer, Walk};
use crate::simd::{F32x4, F64x2, Float, I32x4, Lanes, Real, exp, functions};
use crate::slots::{self, Slots, assume_filled};
use std::mem::MaybeUninit;
use std::ptr::null;

/// Rows of fewer values than this are interleaved.
const SHORT: usize = 24;
/// The values in a task's rows, unless one row has more.
const TASK: usize = 2048;
/// A sum starts again after this many bytes, and the parts are added up in float64, so that a long row stays accurate.
const PART_BYTES: usize = 4096;

/// What is done to each row. `A` is how it holds an array.
#[derive(Clone, Copy)]
pub enum Recipe<A> {
    Softmax { log: bool },
    LayerNorm { weight: Option<A>, bias: Option<A>, eps: f32 },
}

/// The vectors of one long row, or of four interleaved ones.
struct Line {
    /// Where the last vector starts, in bytes. It may overlap the one before.
    last: usize,
    /// The lanes of the last vector that do not overlap.
    fresh: <F32x4 as Lanes>::Mask,
    is_interleaved: bool,
    width: f32,
}

impl Line {
    inline! {
        /// Calls `step(offset, values)` for each vector, which gives a term and what to store at `to`, if there is
        /// one. Gives each lane's share of the sum of the terms.
        unsafe fn pass(&self, from: *const f32, to: Option<*mut f32>, step: impl Fn(usize, F32x4) -> (F32x4, F32x4)) -> F32x4 {
            let zero = F32x4::of(0.0);
            // SAFETY: the caller has a line at each pointer. The last vector is loaded before any store can change it.
            unsafe {
                let (term, ending) = step(self.last, F32x4::load(from.byte_add(self.last)));
                let (mut total, mut at) = (F32x4::select(self.fresh, term, zero), 0);
                let mut earlier = F64x2::zeros::<2>();
                while at < self.last {
                    // Two sums alternate, so that an addition need not wait for the one before.
                    let (end, mut sums) = (self.last.min(at + PART_BYTES), (zero, zero));
                    while at < end {
                        let (term, result) = step(at, F32x4::load(from.byte_add(at)));
                        to.inspect(|to| result.store(to.byte_add(at)));
                        (sums, at) = ((sums.1, sums.0.add(term)), at + 16);
                    }
                    let part = sums.0.add(sums.1);
                    if at < self.last {
                        let halves = part.widened();
                        earlier = [earlier[0].add(halves[0]), earlier[1].add(halves[1])];
                    } else {
                        total = total.add(part);
                    }
                }
                if self.last > PART_BYTES {
                    total = total.add(F32x4::narrowed(earlier));
                }
                to.inspect(|to| ending.store(to.byte_add(self.last)));
                if self.is_interleaved { total } else { F32x4::splat(total.total()) }
            }
        }

        /// Starting from a finite number keeps -Infinity from being subtracted from itself. NaN is passed over.
        unsafe fn largest(&self, from: *const f32) -> F32x4 {
            // SAFETY: the caller has a line there.
            let load = |at: usize| unsafe { F32x4::load(from.byte_add(at)) };
            let lowest = F32x4::splat(f32::MIN);
            let (mut tops, mut at) = ((lowest, lowest.greater_of(load(self.last))), 0);
            while at < self.last {
                (tops, at) = ((tops.1, tops.0.greater_of(load(at))), at + 16);
            }
            let top = tops.0.greater_of(tops.1);
            if self.is_interleaved { top } else { top.greatest() }
        }
    }

    /// A row of only -Infinity gives zeros, and a NaN or +Infinity spreads to its whole row through the sum.
    ///
    /// # Safety
    /// There is a line at each pointer. `to` is `from`, or does not overlap it.
    unsafe fn softmax(&self, from: *const f32, to: *mut f32, log: bool) {
        let (zero, one) = (F32x4::of(0.0), F32x4::of(1.0));
        // SAFETY: the caller's promise.
        unsafe {
            let (top, keeps_gap) = (self.largest(from), zero.less(F32x4::splat(u8::from(log).into())));
            let sum = self.pass(
                from,
                Some(to),
                #[inline(always)]
                |_, x| {
                    let power = exp(x.sub(top));
                    (power, F32x4::select(keeps_gap, x.sub(top), power))
                },
            );
            let sum = F32x4::select(sum.equals(zero), one, sum);
            let (scale, shift) = if log { (one, functions::log(sum)) } else { (one.div(sum), zero) };
            self.pass(to, Some(to), |_, x| (zero, x.mul(scale).sub(shift)));
        }
    }

    /// Values are measured from the row's first, which keeps the result accurate far from zero.
    ///
    /// # Safety
    /// As `softmax`. `weight` and `bias` are null or lines.
    unsafe fn normalize(&self, from: *const f32, to: *mut f32, weight: *const f32, bias: *const f32, eps: f32) {
        // SAFETY: the caller's promise.
        unsafe {
            let origin = if self.is_interleaved { F32x4::load(from) } else { F32x4::splat(*from) };
            let width = F32x4::splat(self.width);
            let mean = self.pass(from, None, |_, x| (x.sub(origin), x)).div(width);
            let squares = self.pass(from, Some(to), |_, x| {
                let gap = x.sub(origin).sub(mean);
                (gap.mul(gap), gap)
            });
            let scale = F32x4::of(1.0).div(squares.div(width).add(F32x4::splat(eps)).sqrt());
            self.pass(to, Some(to), |at, x| {
                let x =
                    if weight.is_null() { x.mul(scale) } else { x.mul(scale).mul(F32x4::load(weight.byte_add(at))) };
                (scale, if bias.is_null() { x } else { x.add(F32x4::load(bias.byte_add(at))) })
            });
        }
    }
}

/// Copies `count` rows into lines of four interleaved rows, or back.
fn interleave(to: Slots<f32>, from: &[f32], count: usize, width: usize, is_back: bool) {
    let [lane, value] = if is_back { [[1, width], [4, 1]] } else { [[width, 1], [1, 4]] };
    for (first, quads, lanes) in [(0, count / 4, 4), (4 * width * (count / 4), 1, count % 4)] {
        let axes = [[quads, 4 * width, 4 * width], [lanes, lane[0], lane[1]], [width, value[0], value[1]]];
        copy_strided(&mut to[first..], &from[first..], &Walk::of_copy(&axes), 1);
    }
}

/// Short rows have at most `TASK` values in all, once their count is rounded up to a multiple of four.
fn run<'a>(out: Slots<'a, f32>, x: Rows<f32>, recipe: &Recipe<Input<f32>>) -> &'a mut [f32] {
    assert!(out.len() == x.items.len());
    let (width, rows, is_interleaved) = (x.width, out.len() / x.width, x.width < SHORT);
    let (lines, length) = if is_interleaved { (rows.div_ceil(4), 4 * width) } else { (rows, width) };
    let overlap = I32x4::splat((length.wrapping_neg() % 4) as i32 - 1);
    let fresh = overlap.less(I32x4::of_bytes(0x0302_0100));
    let line = Line { last: 4 * length - 16, fresh, is_interleaved, width: width as f32 };

    // For interleaved rows: the lines, and the weight and the bias with each value in all four lanes.
    let mut scratch = [const { MaybeUninit::<f32>::uninit() }; TASK];
    let mut spread = [const { [const { MaybeUninit::<f32>::uninit() }; 4 * SHORT] }; 2];
    let mut operands = [null(); 2];
    if let Recipe::LayerNorm { weight, bias, .. } = recipe {
        for ((row, room), operand) in [weight, bias].into_iter().zip(&mut spread).zip(&mut operands) {
            let Some(row) = row else { continue };
            *operand = row[..width].as_ptr();
            if is_interleaved {
                copy_strided(room, row, &Walk::of_copy(&[[width, 1, 4], [4, 0, 1]]), 1);
                *operand = room.as_ptr().cast();
            }
        }
    }
    let (mut from, mut to) = (x.items.as_ptr(), out.as_mut_ptr().cast::<f32>());
    if is_interleaved {
        slots::fill(&mut scratch[(lines - 1) * length..lines * length], 0.0);
        interleave(&mut scratch, x.items, rows, width, false);
        to = scratch.as_mut_ptr().cast();
        from = to;
    }
    // SAFETY: both pointers have `lines` lines, and each operand is null or a line. A recipe writes all of its line.
    unsafe {
        for (from, to) in (0..lines).map(|number| (from.add(number * length), to.add(number * length))) {
            match *recipe {
                Recipe::Softmax { log } => line.softmax(from, to, log),
                Recipe::LayerNorm { eps, .. } => line.normalize(from, to, operands[0], operands[1], eps),
            }
        }
        if is_interleaved {
            interleave(out, assume_filled(&mut scratch[..lines * length]), rows, width, true);
        }
        assume_filled(out)
    }
}

impl Cpu {
    /// `width` is not 0.
    pub(super) fn map_rows(&self, x: &Buffer, width: usize, recipe: Recipe<&Buffer>) -> Result<Block> {
        let recipe = match recipe {
            Recipe::Softmax { log } => Recipe::Softmax { log },
            Recipe::LayerNorm { weight, bias, eps } => {
                Recipe::LayerNorm { weight: weight.map(Input::of), bias: bias.map(Input::of), eps }
            }
        };
        let (rows, x, step) = (x.size() / 4 / width, Input::of(x), ((TASK / width) & !3).max(1));
        self.team(rows, 16 * width)
            .build([rows, width], step, move |rows, out, _| run(out, Rows::new(&x, width).part(rows), &recipe))
    }
}

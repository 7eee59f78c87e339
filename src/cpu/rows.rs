//! Softmax and layer normalisation of float32 rows, each in three passes while the row is in the cache.
//!
//! A long row is worked on four values at a time, and the lanes are merged after each pass. Short rows would leave lanes
//! idle, so four of them are interleaved in scratch space, one in each lane. The passes are the same code either way.

use super::Cpu;
use super::memory::Ptr;
use super::strided::copy_strided;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Buffer, Walk};
use crate::simd::{F32x4, Float, I32x4, Lanes, exp, functions};
use std::ops::Range;

/// Rows of fewer values than this are interleaved.
const SHORT: usize = 24;
/// The values in a task's rows, unless one row has more.
const TASK: usize = 2048;
/// A sum starts again after this many bytes, and the parts are added up, so that a long row loses few digits.
const PART_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub enum Recipe {
    Softmax {
        log: bool,
    },
    /// `weight` and `bias` are null or a row.
    LayerNorm {
        weight: Ptr,
        bias: Ptr,
        eps: f32,
    },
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

// SAFETY of all these: the caller has a line at each pointer. `to` is `from`, or does not overlap it.
impl Line {
    inline! {
        /// Calls `step(offset, values)` for each vector, which gives a term and what to store at `to`, if that is not
        /// null. Gives each lane's share of the sum of the terms.
        unsafe fn pass(&self, from: Ptr, to: Option<Ptr>, step: impl Fn(usize, F32x4) -> (F32x4, F32x4)) -> F32x4 {
            let zero = F32x4::of(0.0);
            // SAFETY: the caller has a line at each pointer. The last vector is loaded before any store can change it.
            unsafe {
                let (term, ending) = step(self.last, F32x4::load(from.at(self.last).cast()));
                let (mut total, mut at) = (F32x4::select(self.fresh, term, zero), 0);
                while at < self.last {
                    // Two sums take turns, so that an addition need not wait for the one before.
                    let (end, mut sums) = (self.last.min(at + PART_BYTES), (zero, zero));
                    while at < end {
                        let (term, result) = step(at, F32x4::load(from.at(at).cast()));
                        to.inspect(|to| result.store(to.at(at).cast()));
                        (sums, at) = ((sums.1, sums.0.add(term)), at + 16);
                    }
                    total = total.add(sums.0.add(sums.1));
                }
                to.inspect(|to| ending.store(to.at(self.last).cast()));
                if self.is_interleaved { total } else { F32x4::splat(total.total()) }
            }
        }

        /// Starting from a finite number keeps -Infinity from being subtracted from itself. NaN is passed over.
        unsafe fn largest(&self, from: Ptr) -> F32x4 {
            // SAFETY: the caller has a line there.
            let load = |at: usize| unsafe { F32x4::load(from.at(at).cast()) };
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
    unsafe fn softmax(&self, from: Ptr, to: Ptr, log: bool) {
        let (zero, one) = (F32x4::of(0.0), F32x4::of(1.0));
        // SAFETY: the caller's promise.
        unsafe {
            let (top, keeps_gap) = (self.largest(from), zero.less(F32x4::splat(u8::from(log).into())));
            let sum = self.pass(from, Some(to), |_, x| {
                let power = exp(x.sub(top));
                (power, F32x4::select(keeps_gap, x.sub(top), power))
            });
            let sum = F32x4::select(sum.equals(zero), one, sum);
            let (scale, shift) = if log { (one, functions::log(sum)) } else { (one.div(sum), zero) };
            self.pass(to, Some(to), |_, x| (zero, x.mul(scale).sub(shift)));
        }
    }

    /// Values are measured from the row's first, which keeps the result accurate far from zero.
    ///
    /// # Safety
    /// As `softmax`. `weight` and `bias` are null or lines.
    unsafe fn normalize(&self, from: Ptr, to: Ptr, weight: Ptr, bias: Ptr, eps: f32) {
        // SAFETY: the caller's promise.
        unsafe {
            let origin = if self.is_interleaved { F32x4::load(from.cast()) } else { F32x4::splat(*from.cast()) };
            let width = F32x4::splat(self.width);
            let mean = self.pass(from, None, |_, x| (x.sub(origin), x)).div(width);
            let squares = self.pass(from, Some(to), |_, x| {
                let gap = x.sub(origin).sub(mean);
                (gap.mul(gap), gap)
            });
            let scale = F32x4::of(1.0).div(squares.div(width).add(F32x4::splat(eps)).sqrt());
            self.pass(to, Some(to), |at, x| {
                let x =
                    if weight.is_null() { x.mul(scale) } else { x.mul(scale).mul(F32x4::load(weight.at(at).cast())) };
                (scale, if bias.is_null() { x } else { x.add(F32x4::load(bias.at(at).cast())) })
            });
        }
    }
}

/// Copies rows into lines of four interleaved rows, or back.
///
/// # Safety
/// Both have room for `count` rows, rounded up to a multiple of four in `lines`.
unsafe fn interleave(lines: Ptr, rows: Ptr, count: usize, width: usize, is_back: bool) {
    let (to, from, [lane, value]) =
        if is_back { (rows, lines, [[1, width], [4, 1]]) } else { (lines, rows, [[width, 1], [1, 4]]) };
    for (first, quads, lanes) in [(0, count / 4, 4), (16 * width * (count / 4), 1, count % 4)] {
        let axes = [[quads, 4 * width, 4 * width], [lanes, lane[0], lane[1]], [width, value[0], value[1]]];
        // SAFETY: the caller's promise.
        unsafe { copy_strided(to.at(first), from.at(first), &Walk::of_copy(&axes), 4) };
    }
}

/// # Safety
/// Both arrays have the rows, which hold at most `TASK` values if they are short.
unsafe fn run(x: Ptr, out: Ptr, rows: Range<usize>, width: usize, mut recipe: Recipe) {
    let (x, out, is_interleaved) = (x.at(4 * rows.start * width), out.at(4 * rows.start * width), width < SHORT);
    let (lines, bytes) = if is_interleaved { (rows.len().div_ceil(4), 16 * width) } else { (rows.len(), 4 * width) };
    let overlap = I32x4::splat((bytes.wrapping_neg() % 16 / 4) as i32 - 1);
    let fresh = overlap.less(I32x4::of_bytes(0x0302_0100));
    let line = Line { last: bytes - 16, fresh, is_interleaved, width: width as f32 };

    // The lines, and then the weight and the bias with each value in all four lanes.
    let mut scratch = std::mem::MaybeUninit::<[F32x4; TASK / 4 + 2 * SHORT]>::uninit();
    let scratch = Ptr::to_mut(std::slice::from_mut(&mut scratch));
    // SAFETY: the caller's promise, and a task's short rows are a multiple of four unless they are the last.
    unsafe {
        if is_interleaved {
            scratch.at((lines - 1) * bytes).cast::<u8>().write_bytes(0, bytes);
            interleave(scratch, x, rows.len(), width, false);
            if let Recipe::LayerNorm { weight, bias, .. } = &mut recipe {
                for (k, row) in [weight, bias].into_iter().enumerate().filter(|(_, row)| !row.is_null()) {
                    let spread = scratch.at(4 * TASK + k * bytes);
                    copy_strided(
                        spread,
                        std::mem::replace(row, spread),
                        &Walk::of_copy(&[[width, 1, 4], [4, 0, 1]]),
                        4,
                    );
                }
            }
        }
        let (from, to) = if is_interleaved { (scratch, scratch) } else { (x, out) };
        for (from, to) in (0..lines).map(|number| (from.at(number * bytes), to.at(number * bytes))) {
            match recipe {
                Recipe::Softmax { log } => line.softmax(from, to, log),
                Recipe::LayerNorm { weight, bias, eps } => line.normalize(from, to, weight, bias, eps),
            }
        }
        if is_interleaved {
            interleave(scratch, out, rows.len(), width, true);
        }
    }
}

impl Cpu {
    /// `width` is not 0.
    pub(super) fn map_rows(&self, x: &Buffer, width: usize, recipe: Recipe) -> Result<Buffer> {
        let (out, rows) = (Block::new(x.size(), 1)?, x.size() / 4 / width);
        let (from, to, step) = (Ptr::input(x, out.size()), Ptr::of(&out), ((TASK / width) & !3).max(1));
        // SAFETY: both arrays have every row, and these are this task's.
        self.team(rows, 16 * width).each(rows, step, move |rows, _| unsafe { run(from, to, rows, width, recipe) })?;
        Ok(self.hold(out))
    }
}

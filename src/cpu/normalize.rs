//! The softmax of float32 groups that lie side by side and fit in a cache. Softmax and attention are both built on it.
//!
//! It takes three passes: subtract each group's largest score, take all the exponentials, and divide by each group's
//! sum. The middle pass ignores the groups, so it runs in whole vectors however short they are. A group of only
//! -Infinity gives zeros, and a NaN spreads to its whole group through the sum.

use super::long_sums::{BLOCK, add_block};
use super::view::Rows;
use crate::pointwise::{Kernel, Same, kernel};
use crate::simd::{F32x4, Float, Lanes, exp};
use crate::slots::Slots;
use std::ptr::null_mut;

const EXP: Kernel = kernel!(f32, Same, (), (x), exp(x));

/// Writes the softmax of rows of scores. Group `g` is rows `offsets[g] - offsets[0]..offsets[g + 1] - offsets[0]`.
///
/// # Safety
/// The offsets never fall.
pub unsafe fn normalize_into(out: Slots<f32>, Rows { items, width }: Rows<f32>, offsets: &[u32]) {
    assert!(out.len() == items.len());
    let scores = Scores { from: items.as_ptr(), to: out.as_mut_ptr().cast(), offsets, width };
    // SAFETY: the caller's promise, and both have as many values.
    unsafe { scores.normalize(items.len(), null_mut()) }
}

/// As `normalize_into`, in place. A `summary` gets two rows about the last group: its largest scores, and its sums of
/// exponentials.
///
/// # Safety
/// The offsets never fall.
pub unsafe fn normalize(scores: &mut [f32], width: usize, offsets: &[u32], summary: Option<Slots<f32>>) {
    let (to, summary) =
        (scores.as_mut_ptr(), summary.map_or(null_mut(), |summary| summary[..2 * width].as_mut_ptr().cast()));
    // SAFETY: the caller's promise, and a summary has two rows.
    unsafe { Scores { from: to, to, offsets, width }.normalize(scores.len(), summary) }
}

#[derive(Clone, Copy)]
struct Scores<'a> {
    from: *const f32,
    /// `from`, or as much room that does not overlap it.
    to: *mut f32,
    offsets: &'a [u32],
    width: usize,
}

/// Works on a few columns of every group, and stores something about the last group unless the pointer is null.
type Pass = unsafe fn(&Scores, *mut f32);

impl Scores<'_> {
    /// # Safety
    /// Both pointers have `count` values, the offsets never fall, and `summary` is null or has room for two rows.
    unsafe fn normalize(self, count: usize, summary: *mut f32) {
        let Self { to, offsets, width, .. } = self;
        assert!(count == (offsets[offsets.len() - 1] - offsets[0]) as usize * width);
        // SAFETY: the caller's promise. The first pass writes every value.
        unsafe {
            self.across([subtract_largest::<4>, subtract_largest::<1>], summary);
            EXP.update(std::slice::from_raw_parts_mut(to, count), None);
            self.across(
                [divide_by_sum::<4>, divide_by_sum::<1>],
                if summary.is_null() { summary } else { summary.add(width) },
            );
        }
    }

    /// Runs the first pass on four columns at a time while they last, and the second on each of the others.
    unsafe fn across(self, [wide, narrow]: [Pass; 2], summary: *mut f32) {
        let mut column = 0;
        while column < self.width {
            let (pass, lanes) = if column + 4 <= self.width { (wide, 4) } else { (narrow, 1) };
            let columns = Scores { from: self.from.wrapping_add(column), to: self.to.wrapping_add(column), ..self };
            // SAFETY: these columns exist, and the rest is the promise that `normalize` was given.
            unsafe { pass(&columns, if summary.is_null() { summary } else { summary.add(column) }) };
            column += lanes;
        }
    }
}

// A single column is worked on as a vector too, because comparing scalar floats compiles to a branch.
inline! {
    unsafe fn load<const LANES: usize>(from: *const f32) -> F32x4 {
        // SAFETY: the caller has `LANES` values there.
        unsafe { if LANES == 1 { F32x4::splat(*from) } else { F32x4::load(from) } }
    }

    unsafe fn store<const LANES: usize>(to: *mut f32, values: F32x4) {
        // SAFETY: the caller has room for `LANES` values, and a vector starts with its first lane.
        unsafe {
            if LANES == 1 { *to = std::mem::transmute_copy(&values) } else { values.store(to) }
        }
    }
}

/// The sum of the rows in the first `bytes` from `from` on, in the blocks of `long_sums`.
///
/// # Safety
/// Each of those rows has `LANES` values.
#[cold]
#[inline(never)]
unsafe fn long_sum<const LANES: usize>(from: *const f32, bytes: usize, row_bytes: usize) -> F32x4 {
    let (mut totals, mut sums, mut at) = ([0.0; 4], [0.0; 4], 0);
    // SAFETY: the caller's promise, and `sums` has room for a vector.
    unsafe {
        while at < bytes {
            let (end, mut sum) = (bytes.min(at + BLOCK * row_bytes), F32x4::of(0.0));
            while at != end {
                (sum, at) = (sum.add(load::<LANES>(from.byte_add(at))), at + row_bytes);
            }
            sum.store(sums.as_mut_ptr());
            add_block(&mut totals, &sums);
        }
        F32x4::load(totals.map(|total| total as f32).as_ptr())
    }
}

impl Scores<'_> {
    /// For each group with members: folds its rows of `from`, then writes `map(row, prepare(total))` for each row.
    /// The last total goes to `summary`, unless that is null.
    #[inline(always)]
    unsafe fn fold_and_map<const LANES: usize, const IS_SUM: bool>(
        &self,
        (from, summary): (*const f32, *mut f32),
        (start, fold): (F32x4, impl Fn(F32x4, F32x4) -> F32x4),
        prepare: impl Fn(F32x4) -> F32x4,
        map: impl Fn(F32x4, F32x4) -> F32x4,
    ) {
        let (to, row_bytes, first) = (self.to, 4 * self.width, self.offsets[0]);
        let (mut at, mut total) = (0, start);
        // SAFETY: the promise that `normalize` was given. Offsets never fall, so `at` meets each end.
        unsafe {
            for &end in &self.offsets[1..] {
                let (end, mut ahead) = ((end - first) as usize * row_bytes, at);
                total = start;
                if IS_SUM && end - at > BLOCK.saturating_mul(row_bytes) {
                    (total, ahead) = (long_sum::<LANES>(from.byte_add(at), end - at, row_bytes), end);
                }
                while ahead != end {
                    (total, ahead) = (fold(total, load::<LANES>(from.byte_add(ahead))), ahead + row_bytes);
                }
                let operand = prepare(total);
                while at != end {
                    store::<LANES>(to.byte_add(at), map(load::<LANES>(from.byte_add(at)), operand));
                    at += row_bytes;
                }
            }
            if !summary.is_null() {
                store::<LANES>(summary, total);
            }
        }
    }
}

unsafe fn subtract_largest<const LANES: usize>(scores: &Scores, summary: *mut f32) {
    // Starting from a finite number keeps -Infinity from being subtracted from itself.
    let lowest = F32x4::splat(f32::MIN);
    // SAFETY: the promise that `normalize` was given.
    unsafe {
        scores.fold_and_map::<LANES, false>(
            (scores.from, summary),
            (lowest, F32x4::greater_of),
            |largest| largest,
            F32x4::sub,
        )
    }
}

unsafe fn divide_by_sum<const LANES: usize>(scores: &Scores, summary: *mut f32) {
    let zero = F32x4::of(0.0);
    let or_one = |sum: F32x4| F32x4::select(sum.equals(zero), F32x4::of(1.0), sum);
    // SAFETY: the promise that `normalize` was given.
    unsafe { scores.fold_and_map::<LANES, true>((scores.to, summary), (zero, F32x4::add), or_one, F32x4::div) }
}

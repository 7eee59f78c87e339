//! The softmax of float32 groups that lie side by side and fit in a cache. Softmax and attention are both built on it.
//!
//! It takes three passes: subtract each group's largest score, take all the exponentials, and divide by each group's
//! sum. The middle pass ignores the groups, so it runs in whole vectors however short they are. A group of only
//! -Infinity gives zeros, and a NaN spreads to its whole group through the sum.

use super::memory::Ptr;
use super::zip::zip;
use crate::pointwise::{Kernel, Same, kernel};
use crate::simd::{F32x4, Float, Lanes, exp};

const EXP: Kernel = kernel!(f32, Same, (), (x), exp(x));

/// Rows of `width` scores, where group `g` is rows `offsets[g] - offsets[0]..offsets[g + 1] - offsets[0]`.
#[derive(Clone, Copy)]
pub struct Scores<'a> {
    pub from: Ptr,
    /// `from`, or as much room that does not overlap it.
    pub to: Ptr,
    pub offsets: &'a [u32],
    pub width: usize,
}

/// Unless `summary` is null, it gets two rows about the last group: its largest scores, and its sums of exponentials.
///
/// # Safety
/// The pointers have room for their rows.
pub unsafe fn normalize(scores: Scores, summary: Ptr) {
    let Scores { to, offsets, width, .. } = scores;
    let count = (offsets[offsets.len() - 1] - offsets[0]) as usize;
    // SAFETY: the caller's promise.
    unsafe {
        across(scores, [subtract_largest::<4>, subtract_largest::<1>], summary);
        zip(&EXP, to, to, to, count * width);
        let sums = if summary.is_null() { summary } else { summary.at(4 * width) };
        across(scores, [divide_by_sum::<4>, divide_by_sum::<1>], sums);
    }
}

/// Works on a few columns of every group, and stores something about the last group unless the pointer is null.
type Pass = unsafe fn(&Scores, Ptr);

/// Runs the first pass on four columns at a time while they last, and the second on each of the others.
unsafe fn across(scores: Scores, [wide, narrow]: [Pass; 2], summary: Ptr) {
    let mut column = 0;
    while column < scores.width {
        let (pass, lanes) = if column + 4 <= scores.width { (wide, 4) } else { (narrow, 1) };
        let columns = Scores { from: scores.from.at(4 * column), to: scores.to.at(4 * column), ..scores };
        // SAFETY: these columns exist, and the rest is the promise that `normalize` was given.
        unsafe { pass(&columns, if summary.is_null() { summary } else { summary.at(4 * column) }) };
        column += lanes;
    }
}

// A single column is worked on as a vector too, because comparing scalar floats compiles to a branch.
inline! {
    unsafe fn load<const LANES: usize>(from: Ptr) -> F32x4 {
        // SAFETY: the caller has `LANES` values there.
        unsafe { if LANES == 1 { F32x4::splat(*from.cast()) } else { F32x4::load(from.cast()) } }
    }

    unsafe fn store<const LANES: usize>(to: Ptr, values: F32x4) {
        // SAFETY: the caller has room for `LANES` values, and a vector starts with its first lane.
        unsafe {
            if LANES == 1 { *to.cast::<f32>() = std::mem::transmute_copy(&values) } else { values.store(to.cast()) }
        }
    }
}

impl Scores<'_> {
    /// For each group with members: folds its rows of `from`, then writes `map(row, prepare(total))` for each row.
    /// The last total goes to `summary`, unless that is null.
    #[inline(always)]
    unsafe fn fold_and_map<const LANES: usize>(
        &self,
        (from, summary): (Ptr, Ptr),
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
                while ahead != end {
                    (total, ahead) = (fold(total, load::<LANES>(from.at(ahead))), ahead + row_bytes);
                }
                let operand = prepare(total);
                while at != end {
                    store::<LANES>(to.at(at), map(load::<LANES>(from.at(at)), operand));
                    at += row_bytes;
                }
            }
            if !summary.is_null() {
                store::<LANES>(summary, total);
            }
        }
    }
}

unsafe fn subtract_largest<const LANES: usize>(scores: &Scores, summary: Ptr) {
    // Starting from a finite number keeps -Infinity from being subtracted from itself.
    let lowest = F32x4::splat(f32::MIN);
    // SAFETY: the promise that `normalize` was given.
    unsafe {
        scores.fold_and_map::<LANES>((scores.from, summary), (lowest, F32x4::greater_of), |largest| largest, F32x4::sub)
    }
}

unsafe fn divide_by_sum<const LANES: usize>(scores: &Scores, summary: Ptr) {
    let zero = F32x4::of(0.0);
    let or_one = |sum: F32x4| F32x4::select(sum.equals(zero), F32x4::of(1.0), sum);
    // SAFETY: the promise that `normalize` was given.
    unsafe { scores.fold_and_map::<LANES>((scores.to, summary), (zero, F32x4::add), or_one, F32x4::div) }
}

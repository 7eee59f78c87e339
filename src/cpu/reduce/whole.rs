//! Folds a long axis of narrow rows in whole vectors.
//!
//! A batch of rows that all go to one result is read as fewer rows that are `SPREAD` times as wide. Folding those gives
//! `SPREAD` rows of partial results, which are then folded into the output. That changes the order, so it is done only
//! for the ops that reduce a whole axis, and not where the order picks a winner.

use super::fold::compares;
use super::stream::{Stream, fold_rows};
use super::winners::NONE;
use crate::cpu::messages::BATCH;
use crate::cpu::view::Rows;
use crate::reduce::Folding;
use crate::simd::Scalar;
use crate::slots;
use std::mem::MaybeUninit;

const SPREAD: usize = 16;
/// Rows of fewer bytes than this are narrow.
const NARROW: usize = 64;

pub fn suits(rows: usize, row_bytes: usize) -> bool {
    row_bytes < NARROW && rows >= 4 * SPREAD
}

/// The targets of a batch that all goes to one row.
pub static FIRST_ROW: [u32; BATCH] = [0; BATCH];

/// Folds a batch of narrow rows into the one row `out`. Gives whether a min or max must be done again by the exact kernel,
/// or `None` if the batch has not been folded.
///
/// Where there are winners, it only finds out whether the batch has any. Few batches do.
pub fn fold_wide<T: Scalar>(folding: Folding, out: &mut [T], winners: Option<&[i32]>, x: Rows<T>) -> Option<bool> {
    let (width, wide) = (x.width, SPREAD * x.width);
    let (first, later) = x.items.split_at_checked(wide)?;
    let (later, rest) = later.split_at(later.len() / wide * wide);
    let fold = |out: &mut [T], items: &[T]| {
        let (targets, x) = (&FIRST_ROW[..items.len() / out.len()], Rows::new(items, out.len()));
        // SAFETY: there is a row of `x` for each target, and each is the one row of `out`.
        unsafe { fold_rows(folding, out, &Stream { targets, x, rows: None }) }
    };
    let mut room = [const { MaybeUninit::<u64>::uninit() }; (SPREAD + 1) * NARROW / 8];
    let (partials, trial) = slots::cast::<_, T>(&mut room).split_at_mut(wide);
    let partials = slots::copy(partials, first);
    let mut fold_all = |out: &mut [T]| fold(partials, later) | fold(out, partials) | fold(out, rest);

    let Some(winners) = winners else {
        // -0 equals +0, so which of them wins depends on the order. A -0 of f32 or f64 shows in its high 32 bits.
        let (met_nan, may_tie) = (fold_all(out), compares(folding) && T::IS_FLOAT);
        return Some(met_nan || may_tie && bytemuck::cast_slice(partials).contains(&(1u32 << 31)));
    };
    let trial = slots::copy(&mut trial[..width], out);
    let is_unchanged = !fold_all(trial) && bytemuck::cast_slice::<_, u32>(trial) == bytemuck::cast_slice::<_, u32>(out);
    (is_unchanged && !winners.contains(&NONE)).then_some(false)
}

//! Folds a long axis of narrow rows in whole vectors.
//!
//! A batch of rows that all go to one result is read as fewer rows that are `SPREAD` times as wide. Folding those gives
//! `SPREAD` rows of partial results, which are then folded into the output. That changes the order, so it is done only
//! for the ops that reduce a whole axis, and not where the order picks a winner.

use super::fold::compares;
use super::pass::Pass;
use super::stream::{Stream, streamer};
use super::winners::NONE;
use crate::cpu::copy::copy;
use crate::cpu::memory::Ptr;

const SPREAD: usize = 16;
/// Rows of fewer bytes than this are narrow.
const NARROW: usize = 64;

pub fn suits(rows: usize, row_bytes: usize) -> bool {
    row_bytes < NARROW && rows >= 4 * SPREAD
}

impl Pass<'_> {
    /// Gives whether a min or max must be done again by the exact kernel, or `None` if the batch has not been folded.
    ///
    /// Where there are winners, it only finds out whether the batch has any. Few batches do.
    ///
    /// # Safety
    /// As for a `Streamer`. The rows are narrow and lie side by side, and every target is 0.
    pub(super) unsafe fn fold_wide(&self, stream: &Stream) -> Option<bool> {
        let (fold, row_bytes, width) = (streamer(self.lane, self.folding), self.row_bytes(), stream.width);
        let (wide_rows, rest) = (stream.targets.len() / SPREAD, stream.targets.len() % SPREAD);
        let later = &stream.targets[..wide_rows.checked_sub(1)?];
        let mut room = std::mem::MaybeUninit::<[u64; (SPREAD + 1) * NARROW / 8]>::uninit();
        let partials = Ptr::to_mut(std::slice::from_mut(&mut room));
        let (trial, wide_bytes) = (partials.at(SPREAD * NARROW), SPREAD * row_bytes);
        // SAFETY: the caller's promise, and there is room for the partial results and one more row.
        unsafe {
            let out = if self.winners.is_null() { stream.out } else { trial };
            copy(partials, stream.x, wide_bytes);
            copy(trial, stream.out, row_bytes);
            let rows = |out, x, targets, width| fold(&Stream { out, targets, x, rows: None, width });
            let met_nan = rows(partials, stream.x.at(wide_bytes), later, SPREAD * width)
                | rows(out, partials, &stream.targets[..SPREAD], width)
                | rows(out, stream.x.at(wide_rows * wide_bytes), &stream.targets[..rest], width);

            let words = |at: Ptr, bytes: usize| std::slice::from_raw_parts(at.cast::<u32>(), bytes / 4);
            if self.winners.is_null() {
                // -0 equals +0, so which of them wins depends on the order. The upper word tells a -0 of either size.
                let may_tie = compares(self.folding) && self.lane.is_float();
                return Some(met_nan || may_tie && words(partials, wide_bytes).contains(&(1 << 31)));
            }
            let is_held = !words(self.winners, 4 * width).contains(&(NONE as u32));
            (is_held && !met_nan && words(trial, row_bytes) == words(stream.out, row_bytes)).then_some(false)
        }
    }
}

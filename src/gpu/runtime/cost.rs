//! Keeps each submit short. Windows resets a GPU that is busy with one for two seconds, and every tensor is then lost.
//!
//! Work has a rough *cost*, in multiply-adds. Each dispatch is charged for the bytes of its buffers, and a kernel that
//! does much more with them adds its own figure.

use super::Driver;
use std::ops::Range;

/// What one dispatch may cost: about a tenth of a second on a weak GPU.
pub const MOST_COST: u64 = 10_000_000_000;
/// A submit takes no further dispatch once it costs this much.
pub const FULL_SUBMIT: u64 = MOST_COST / 2;
/// A GPU does about this many multiply-adds while it moves a byte.
pub const BYTE_COST: u64 = 4;

impl Driver {
    /// Adds to the cost of the dispatch that has just been launched.
    pub fn charge(&self, cost: u64) {
        self.batch.borrow_mut().cost += cost;
    }

    /// As `charge`, for one that reads `width` words for each of `rows` rows, which may repeat.
    pub fn charge_rows(&self, rows: usize, width: usize) {
        self.charge((rows as u64 * width as u64).saturating_mul(4 * BYTE_COST).min(MOST_COST));
    }

    /// Cuts `count` items that cost `each` into even runs, and has `launch` make a dispatch for each run. There is
    /// always one, even of no items.
    pub fn in_runs(&self, count: usize, each: u64, launch: &dyn Fn(Range<usize>)) {
        let longest = (MOST_COST / each.max(1)).clamp(1, count.max(1) as u64) as usize;
        let length = count.div_ceil(count.div_ceil(longest).max(1)).max(1);
        for start in (0..count.max(1)).step_by(length) {
            let end = count.min(start + length);
            launch(start..end);
            self.charge((end - start) as u64 * each);
        }
    }
}

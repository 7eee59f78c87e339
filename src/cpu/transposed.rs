//! Lets the grouped kernels work on many small outer slices, such as the rows of a table of points.
//!
//! Those kernels are quick along wide rows, and pay a little for each slice. So a batch of slices is transposed: copied
//! from [slices, rows, width] to [rows, slices, width], which is one slice of wide rows. The kernel's result is
//! transposed back. Each column is folded by itself, so the bits are the same. A batch is small enough to stay in a cache.

use super::Cpu;
use crate::block::Blank;
use crate::error::Result;
use crate::kernel::{Buffer, Groups, Piece, Walk};

/// About how many bytes a batch reads and writes.
const BATCH_BYTES: usize = 256 << 10;
/// The fewest slices that repay transposing.
const FEWEST: usize = 8;

/// Whether to transpose `outer` slices whose rows have `row_bytes`, for a job that does or does not find winners.
pub fn is_worth_transposing(groups: &Groups, outer: usize, row_bytes: usize, winners: bool) -> bool {
    let rows = groups.elements() + groups.count();
    // A long whole axis is folded in vectors as it lies.
    let longest = if groups.is_whole_axis && !winners { 256 } else { 1 << 15 };
    let is_small = row_bytes < 16 && rows < longest || rows.saturating_mul(row_bytes) < 512;
    outer >= FEWEST && row_bytes > 0 && groups.elements() > 0 && groups.count() > 0 && is_small
}

/// Some batches that are transposed at once, each to be an outer slice of one job, so that threads can share it.
pub struct Batches<'a> {
    cpu: &'a Cpu,
    /// The job's own, except that a whole axis is added up in order. So equal slices give equal results in any batch.
    pub groups: &'a Groups,
    /// The slices in all, and the first of these.
    total: usize,
    first: usize,
    pub count: usize,
    /// The slices in each batch.
    pub slices: usize,
}

impl Batches<'_> {
    /// The walk between slices of `rows` rows and their transposed form, in rows.
    fn walk(&self, rows: usize, is_back: bool) -> Walk {
        let batch = rows * self.slices;
        let axes = [[self.count, batch, batch], [rows, 1, self.slices], [self.slices, rows, 1]];
        Walk::of_copy(&axes.map(|[size, plain, wide]| if is_back { [size, wide, plain] } else { [size, plain, wide] }))
    }

    /// These slices of an input, each of which has `rows` rows, transposed.
    pub fn input(&self, x: &Buffer, rows: usize) -> Result<Buffer> {
        let piece = Piece { x: x.clone(), starts: [self.first * rows, 0], walk: self.walk(rows, false) };
        self.cpu.arrange_pieces(&[piece], self.count * self.slices * rows, x.size() / self.total / rows)
    }

    /// Transposes a kernel's result back, into its place in `out`.
    pub fn output(&self, out: &mut Blank, result: Buffer, rows: usize) -> Result<()> {
        let piece = Piece { x: result, starts: [0, self.first * rows], walk: self.walk(rows, true) };
        let row_bytes = out.size() / self.total / rows;
        self.cpu.copy_piece(out, &piece, row_bytes)
    }
}

impl Cpu {
    /// Calls `kernel` for batches that cover `total` slices, each of which reads and writes about `bytes`.
    pub(super) fn in_batches(
        &self,
        groups: &Groups,
        total: usize,
        bytes: usize,
        kernel: &mut dyn FnMut(&Batches) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: they are the offsets of these elements already.
        let in_order =
            groups.is_whole_axis.then(|| unsafe { Groups::by_offsets(groups.as_ref().clone(), groups.elements()) });
        let groups = in_order.as_ref().unwrap_or(groups);
        // An odd multiple of 16, so that rows are whole vectors and do not all fall in one set of the cache.
        let (most, team) = ((BATCH_BYTES / bytes) & !15 | 16, self.team(total, bytes).size());
        let mut first = 0;
        while first < total {
            let slices = most.min(total - first);
            let batches = ((total - first) / slices).min(if team > 1 { 8 * team.min(8) } else { 1 });
            kernel(&Batches { cpu: self, groups, total, first, count: batches, slices })?;
            first += batches * slices;
        }
        Ok(())
    }
}

//! Lets a kernel that cannot skip a row run on a graph with padding edges. Such an edge reads row 0 in place of the row
//! that it lacks, and its result is cleared afterwards.

use super::Cpu;
use super::memory::words;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Buffer, PerEdge, Picked, Positions, Softmax};

/// Has `make` give a row of `row_bytes` for each position, and clears the rows of those that are skipped.
fn cleared(at: &Positions, row_bytes: usize, make: &dyn Fn() -> Result<Block>) -> Result<Block> {
    let is_real = |&position: &u32| (position as usize) < at.limit();
    if !words(at).iter().any(is_real) {
        return Block::zeroed(at.count(), row_bytes);
    }
    let (mut out, width) = (make()?, row_bytes / 4);
    let rows = out.items_mut::<u32>();
    for (edge, _) in words(at).iter().enumerate().filter(|(_, position)| !is_real(position)) {
        rows[edge * width..][..width].fill(0);
    }
    Ok(out)
}

impl Cpu {
    /// The same positions, with 0 for each that is skipped. There is at least one row.
    pub(super) fn without_skips(&self, positions: &Positions) -> Result<Positions> {
        if !positions.skips() {
            return Ok(positions.clone());
        }
        let limit = positions.limit();
        assert!(limit > 0);
        let real = words(positions).iter().map(|&at| if (at as usize) < limit { at } else { 0 });
        // SAFETY: each is below the limit, which is not 0.
        Ok(unsafe { Positions::new(self.hold(Block::collect(positions.count(), real)?), limit, false) })
    }

    pub(super) fn pair_padded_edges(&self, job: &PerEdge) -> Result<Buffer> {
        let Some(padded) = job.b.at.filter(|at| at.skips()) else { return Ok(self.hold(self.pair_edges(job)?)) };
        let out = cleared(padded, job.width * job.dtype.size(), &|| {
            let (a, b) = (job.a.at.map(|at| self.without_skips(at)).transpose()?, self.without_skips(padded)?);
            let (a, b) = (Picked { at: a.as_ref(), ..job.a }, Picked { at: Some(&b), ..job.b });
            self.pair_edges(&PerEdge { a, b, ..*job })
        });
        Ok(self.hold(out?))
    }

    pub(super) fn softmax_padded_groups(&self, job: &Softmax) -> Result<Buffer> {
        let out = match job.groups.skipping_keys() {
            Some(keys) => cleared(keys, job.width * job.dtype.size(), &|| self.softmax_groups(job)),
            None => self.softmax_groups(job),
        };
        Ok(self.hold(out?))
    }
}

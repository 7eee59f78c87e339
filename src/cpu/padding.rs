//! Lets a kernel that cannot skip a row run on a graph with padding edges. Such an edge reads row 0 in place of the row
//! that it lacks, and its result is cleared afterwards.

use super::copy::fill;
use super::memory::Ptr;
use super::{Cpu, words};
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Buffer, PerEdge, Picked, Positions, Softmax};
use crate::number::Element;

impl Cpu {
    /// The same positions, with 0 for each that is skipped. There is at least one row.
    pub(super) fn without_skips(&self, positions: &Positions) -> Result<Positions> {
        if !positions.skips() {
            return Ok(positions.clone());
        }
        let (mut block, limit) = (Block::new(positions.count(), 4)?, positions.limit());
        assert!(limit > 0);
        for (slot, &at) in block.items_mut::<u32>().iter_mut().zip(words(positions)) {
            *slot = if (at as usize) < limit { at } else { 0 };
        }
        // SAFETY: each is below the limit, which is not 0.
        Ok(unsafe { Positions::new(self.hold(block), limit, false) })
    }

    /// Has `make` give a row of `row_bytes` for each position, and clears the rows of those that are skipped.
    fn cleared(&self, at: &Positions, row_bytes: usize, make: &dyn Fn() -> Result<Buffer>) -> Result<Buffer> {
        let is_real = |&position: &u32| (position as usize) < at.limit();
        if !words(at).iter().any(is_real) {
            return Ok(self.hold(Block::zeroed(at.count(), row_bytes)?));
        }
        let out = make()?;
        let rows = Ptr::input(&out, at.count() * row_bytes);
        for (edge, _) in words(at).iter().enumerate().filter(|(_, position)| !is_real(position)) {
            // SAFETY: `Ptr::input` has checked that the row exists, and nobody else has the new result yet.
            unsafe { fill(rows.at(edge * row_bytes), &Element::default(), 4, row_bytes / 4) };
        }
        Ok(out)
    }

    pub(super) fn pair_padded_edges(&self, job: &PerEdge) -> Result<Buffer> {
        let Some(padded) = job.b.at.filter(|at| at.skips()) else { return self.pair_edges(job) };
        self.cleared(padded, job.width * job.dtype.size(), &|| {
            let (a, b) = (job.a.at.map(|at| self.without_skips(at)).transpose()?, self.without_skips(padded)?);
            let (a, b) = (Picked { at: a.as_ref(), ..job.a }, Picked { at: Some(&b), ..job.b });
            self.pair_edges(&PerEdge { a, b, ..*job })
        })
    }

    pub(super) fn softmax_padded_groups(&self, job: &Softmax) -> Result<Buffer> {
        match job.groups.skipping_keys() {
            Some(keys) => self.cleared(keys, job.width * job.dtype.size(), &|| self.softmax_groups(job)),
            None => self.softmax_groups(job),
        }
    }
}

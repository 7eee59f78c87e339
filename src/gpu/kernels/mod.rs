//! A file for each kernel. Each chooses the variants and sizes of its shaders, and launches them.

mod attend;
mod farthest;
mod foreign;
mod fused;
mod gather;
mod groups;
mod launch;
mod linear;
mod nearest;
mod order;
mod per_edge;
mod pointwise;
mod reduce;
mod resolve;
mod running;
mod sort;
mod strided;
mod vet;

pub use foreign::Placement;

use super::runtime::Driver;
use crate::block::{Block, checked_bytes};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::kernel::*;
use crate::plan::{self, Labelling, Layout, OffsetRule, Subject};
use std::rc::Rc;

pub struct Gpu {
    driver: Rc<Driver>,
}

impl Gpu {
    pub fn new(driver: Driver) -> Self {
        Self { driver: Rc::new(driver) }
    }

    pub fn driver(&self) -> &Driver {
        &self.driver
    }

    /// Room for `count` items of `size` bytes.
    #[inline(never)]
    fn allocate(&self, count: usize, size: usize) -> Result<Buffer> {
        Ok(self.driver.allocate(checked_bytes(count, size, self.max_bytes())?))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.driver.close();
    }
}

/// WebGPU checks the bounds of every load and store, and results from bad positions are never given out.
fn positions(buffer: Buffer, limit: usize, skips: bool) -> Positions {
    // SAFETY: the buffer is on the GPU, so no CPU kernel can index by it.
    unsafe { Positions::new(buffer, limit, skips) }
}

impl Backend for Gpu {
    fn max_bytes(&self) -> usize {
        self.driver.max_bytes()
    }

    fn usage(&self) -> Usage {
        self.driver.usage()
    }

    fn take_peak(&self) -> u64 {
        self.driver.take_peak()
    }

    fn begin(&self, op: &'static str) {
        self.driver.begin(op);
    }

    fn upload(&self, source: Source) -> Result<Buffer> {
        checked_bytes(source.size(), 1, self.max_bytes())?;
        Ok(self.driver.upload(source))
    }

    fn adopt(&self, block: &Rc<Block>) -> Result<Buffer> {
        self.upload(Source::Bytes(block.items()))
    }

    fn constant(&self, words: [u32; 2]) -> Result<Buffer> {
        Ok(self.driver.constant(words))
    }

    fn read(&self, buffer: &Buffer, take: Take) -> Pending {
        self.driver.read(buffer, take)
    }

    fn sync(&self) -> Pending {
        self.driver.sync()
    }

    fn resolve(&self, index: &Buffer, dtype: DType, layout: &Layout, subject: &Subject) -> Result<Positions> {
        self.resolve_index(index, dtype, layout, subject)
    }

    fn segments(&self, offsets: &Buffer, dtype: DType, rule: OffsetRule) -> Result<Groups> {
        self.check_offsets(offsets, dtype, rule)
    }

    fn guard(&self, value: &Buffer, flags: &Buffer, error: Error) -> Result<Buffer> {
        self.copy_unless_flagged(value, flags, DType::Bool, error)
    }

    fn vet(&self, job: &Vet) -> Result<Vetted> {
        Ok(self.driver.vet(job, &|inspection| self.inspect(inspection)))
    }

    /// The size of the largest group tells how many dispatches a reduction needs.
    fn study(&self, groups: &Groups, keys: &[u32]) {
        let offsets = plan::count_groups(keys, groups.count());
        groups.longest.set(offsets.ok().map(|offsets| plan::longest_group(offsets.items())));
    }

    fn keys(&self, groups: &Groups) -> Result<Positions> {
        self.keys_of(groups)
    }

    fn last_members(&self, groups: &Groups) -> Result<Positions> {
        self.last_of(groups)
    }

    fn label_edges(&self, ends: [&Positions; 2], rule: Labelling) -> Result<Buffer> {
        self.label(ends, rule)
    }

    fn gather(&self, job: &Gather) -> Result<Buffer> {
        self.gather_slices(job)
    }

    fn reduce(&self, job: &Grouped) -> Result<Reduced> {
        self.reduce_groups(job, job.winners)
    }

    fn softmax(&self, job: &Softmax) -> Result<Buffer> {
        self.softmax_groups(job)
    }

    fn attend(&self, job: &Attention) -> Result<Buffer> {
        self.attend_groups(job)
    }

    fn per_edge(&self, job: &PerEdge) -> Result<Buffer> {
        self.pair_edges(job)
    }

    fn elementwise(&self, job: &Elementwise) -> Result<Buffer> {
        self.broadcast(job)
    }

    fn cast(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer> {
        self.convert(x, from, to)
    }

    fn arrange(&self, pieces: &[Piece], count: usize, size: usize) -> Result<Buffer> {
        self.arrange_pieces(pieces, count, size)
    }

    fn generate(&self, sequence: Sequence, count: usize, size: usize) -> Result<Buffer> {
        self.write_sequence(sequence, count, size)
    }

    fn layer_norm(&self, job: &LayerNorm) -> Result<Buffer> {
        self.normalize_rows(job)
    }

    fn multiply(&self, job: &Product) -> Result<Buffer> {
        self.multiply_rows(job)
    }

    fn fused(&self, job: &Fused) -> Result<Vec<Buffer>> {
        self.run_region(job)
    }
}

//! The wasm back end: SIMD kernels over buffers in wasm memory, on one thread or several.

// A catch-all arm would let a new dtype or reduction compile as some other one.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod cast;
mod copy;
mod grouping;
mod lane;
mod linear;
mod memory;
mod per_edge;
mod pointwise;
mod reduce;
mod scratch;
mod threads;
mod touch;
mod zip;

pub use memory::block_of;
#[cfg(feature = "threads")]
pub use threads::pool::Recruits;

use crate::block::{Block, MAX_BYTES};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::*;
use crate::plan::{self, Integers, Layout, OffsetRule, Subject};
use crate::pointwise::Formula;
use memory::Held;
use std::cell::Cell;
use std::rc::Rc;
use threads::Team;

pub struct Cpu {
    threads: usize,
    live: Rc<Cell<u64>>,
}

impl Cpu {
    /// `threads` counts the caller. The others are those enlisted as `Recruits`.
    pub fn new(threads: usize) -> Self {
        Self { threads: threads.max(1), live: Rc::default() }
    }

    #[inline(never)]
    fn hold(&self, block: Block) -> Buffer {
        Buffer::new(Held::new(Rc::new(block), &self.live))
    }

    fn team(&self, count: usize, bytes: usize) -> Team {
        if cfg!(feature = "threads") { Team::for_job(self.threads, count, bytes) } else { Team::ALONE }
    }
}

fn words<T: AsRef<Buffer>>(buffer: &T) -> &[u32] {
    block_of(buffer.as_ref()).items()
}

impl Backend for Cpu {
    fn max_bytes(&self) -> usize {
        MAX_BYTES
    }

    fn usage(&self) -> Usage {
        Usage { live: self.live.get(), pooled: 0 }
    }

    fn upload(&self, source: Source) -> Result<Buffer> {
        Ok(self.hold(source.to_block()?))
    }

    fn adopt(&self, block: &Rc<Block>) -> Result<Buffer> {
        Ok(Buffer::new(Held::new(block.clone(), &self.live)))
    }

    fn resolve(&self, index: &Buffer, dtype: DType, layout: &Layout, subject: &Subject) -> Result<Positions> {
        let checked = plan::resolve(block_of(index), dtype, layout, subject)?;
        if !Rc::ptr_eq(checked.block(), block_of(index)) {
            return Positions::of(self, &checked);
        }
        // SAFETY: the index's own bytes passed the check. Sharing its buffer counts them once.
        Ok(unsafe { Positions::new(index.clone(), checked.limit(), checked.skips()) })
    }

    fn segments(&self, offsets: &Buffer, dtype: DType, rule: OffsetRule) -> Result<Groups> {
        Groups::of_host_offsets(self, Integers { block: block_of(offsets), dtype }, rule.total)
    }

    fn keys(&self, groups: &Groups) -> Result<Positions> {
        self.keys_of(groups)
    }

    fn last_members(&self, groups: &Groups) -> Result<Positions> {
        self.last_of(groups)
    }

    fn gather(&self, job: &Gather) -> Result<Buffer> {
        self.gather_slices(job)
    }

    fn reduce(&self, job: &Grouped) -> Result<Reduced> {
        self.reduce_groups(job)
    }

    fn softmax(&self, job: &Softmax) -> Result<Buffer> {
        self.softmax_groups(job)
    }

    fn attend(&self, _job: &Attention) -> Result<Buffer> {
        unimplemented!()
    }

    fn per_edge(&self, job: &PerEdge) -> Result<Buffer> {
        self.pair_edges(job)
    }

    fn elementwise(&self, job: &Elementwise) -> Result<Buffer> {
        self.broadcast(job)
    }

    fn unary(&self, x: &Buffer, dtype: DType, function: Formula) -> Result<Buffer> {
        self.map_values(x, dtype, function)
    }

    fn cast(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer> {
        Ok(self.hold(self.convert(block_of(x), from, to)?))
    }

    fn concat(&self, job: &Concat) -> Result<Buffer> {
        self.concat_parts(job)
    }

    fn linear(&self, job: &Linear) -> Result<Buffer> {
        self.multiply_rows(job)
    }
}

//! The CPU back end: SIMD kernels over buffers in ordinary memory, on one thread or several.

// A catch-all arm would let a new dtype or reduction compile as some other one.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod attention;
mod cast;
mod epilogue;
mod formulas;
mod fused;
mod gather;
mod generate;
mod grouping;
mod lane;
mod long_sums;
mod memory;
mod messages;
mod movers;
mod nearest;
mod normalize;
mod order;
mod padding;
mod per_edge;
mod pointwise;
mod pool;
mod product;
mod reduce;
mod rows;
mod scan;
mod scratch;
mod softmax;
mod strided;
mod tasks;
mod team;
mod touch;
mod transposed;
mod vet;
mod view;

pub use memory::block_of;
#[cfg(all(feature = "js", not(feature = "gpu")))]
pub use nearest::WIDEST_TREE;
#[cfg(feature = "js")]
pub use pool::settle;
#[cfg(all(target_arch = "wasm32", feature = "threads"))]
pub use pool::{Worker, host::new_worker};

use crate::block::{Block, MAX_BYTES, take_growth};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::kernel::*;
use crate::plan::{self, Integers, Labelling, Layout, OffsetRule, Subject};
use memory::{Held, words};
use pool::retried;
use std::cell::Cell;
use std::rc::Rc;
use team::Team;

pub struct Cpu {
    threads: usize,
    live: Rc<Cell<u64>>,
    /// The live bytes when the growth of blocks was last taken, and the most bytes since `take_peak`.
    baseline: Cell<u64>,
    peak: Cell<u64>,
}

impl Cpu {
    /// `threads` counts the caller. Natively the others are started here; on wasm JavaScript has started them.
    pub fn new(threads: usize) -> Self {
        pool::host::ensure_workers(threads.saturating_sub(1));
        Self { threads: threads.max(1), live: Rc::default(), baseline: Cell::default(), peak: Cell::default() }
    }

    #[inline(never)]
    fn hold(&self, block: Block) -> Buffer {
        let buffer = Buffer::new(Held::new(Rc::new(block), &self.live));
        // Every kernel ends here, so this sees its working arrays.
        let (most, live) = (self.baseline.replace(self.live.get()) + take_growth(), self.live.get());
        self.peak.update(|peak| peak.max(most).max(live));
        buffer
    }

    fn team(&self, count: usize, bytes: usize) -> Team {
        Team::for_job(self.threads, count, bytes)
    }
}

impl Backend for Cpu {
    fn max_bytes(&self) -> usize {
        MAX_BYTES
    }

    fn usage(&self) -> Usage {
        Usage { live: self.live.get(), pooled: 0 }
    }

    fn take_peak(&self) -> u64 {
        self.peak.replace(self.live.get()).max(self.live.get())
    }

    fn begin(&self, _op: &'static str) {
        take_growth();
        self.baseline.set(self.live.get());
    }

    fn upload(&self, source: Source) -> Result<Buffer> {
        Ok(self.hold(source.to_block()?))
    }

    fn adopt(&self, block: &Rc<Block>) -> Result<Buffer> {
        Ok(Buffer::new(Held::new(block.clone(), &self.live)))
    }

    fn read(&self, buffer: &Buffer, take: Take) -> Pending {
        Box::pin(std::future::ready(take(Source::Bytes(block_of(buffer).items()))))
    }

    fn sync(&self) -> Pending {
        Box::pin(std::future::ready(Ok(())))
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

    fn guard(&self, value: &Buffer, flags: &Buffer, error: Error) -> Result<Buffer> {
        if block_of(flags).items::<u8>().contains(&1) { Err(error) } else { Ok(value.clone()) }
    }

    fn vet(&self, job: &Vet) -> Result<Vetted> {
        self.vet_values(job)
    }

    fn keys(&self, groups: &Groups) -> Result<Positions> {
        self.keys_of(groups)
    }

    fn last_members(&self, groups: &Groups) -> Result<Positions> {
        self.last_of(groups)
    }

    fn label_edges(&self, ends: [&Positions; 2], rule: Labelling) -> Result<Buffer> {
        Ok(self.hold(plan::label_edges(ends.map(words), ends.map(Positions::limit), rule)?))
    }

    fn gather(&self, job: &Gather) -> Result<Buffer> {
        retried(|| self.gather_slices(job))
    }

    fn reduce(&self, job: &Grouped) -> Result<Reduced> {
        retried(|| self.reduce_groups(job))
    }

    fn softmax(&self, job: &Softmax) -> Result<Buffer> {
        retried(|| self.softmax_padded_groups(job))
    }

    fn attend(&self, job: &Attention) -> Result<Buffer> {
        retried(|| self.attend_edges(job))
    }

    fn per_edge(&self, job: &PerEdge) -> Result<Buffer> {
        retried(|| self.pair_padded_edges(job))
    }

    fn elementwise(&self, job: &Elementwise) -> Result<Buffer> {
        retried(|| self.broadcast(job))
    }

    fn cast(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer> {
        retried(|| Ok(self.hold(self.convert(block_of(x), from, to)?)))
    }

    fn arrange(&self, pieces: &[Piece], count: usize, size: usize) -> Result<Buffer> {
        retried(|| self.arrange_pieces(pieces, count, size))
    }

    fn generate(&self, sequence: Sequence, count: usize, size: usize) -> Result<Buffer> {
        retried(|| self.write_sequence(sequence, count, size))
    }

    fn layer_norm(&self, job: &LayerNorm) -> Result<Buffer> {
        let recipe = rows::Recipe::LayerNorm { weight: job.weight, bias: job.bias, eps: job.eps };
        retried(|| Ok(self.hold(self.map_rows(job.x, job.width, recipe)?)))
    }

    fn multiply(&self, job: &Product) -> Result<Buffer> {
        retried(|| self.multiply_lines(job))
    }

    fn fused(&self, job: &Fused) -> Result<Vec<Buffer>> {
        retried(|| self.run_region(job))
    }
}

//! The WebGPU back end. Each kernel file describes dispatches of the shader of its name; a `Device` carries them out.
//!
//! Only `web` touches wgpu. The rest builds natively, so tests can collect every shader variant for naga to validate.

/// The text of `shaders/NAME.wgsl`, as `build.rs` minified it.
macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".wgsl"))
    };
}

mod gather;
mod launch;
mod linear;
mod per_edge;
mod pointwise;
mod reduce;
mod resolve;
mod sort;
#[cfg(feature = "js")]
pub mod web;

pub use launch::Launch;

use crate::block::{Block, checked_bytes};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::kernel::*;
use crate::plan::{self, Fault, Layout, OffsetRule, Subject};
use crate::pointwise::Formula;
use std::rc::Rc;

/// llvmpipe silently ends an invocation's loops after 65,535 rounds in all, so longer sums take several dispatches.
const LONGEST_SUM: usize = 1 << 14;

pub type Describe = Box<dyn Fn(Fault) -> Error>;

pub trait Device {
    fn max_bytes(&self) -> usize;
    fn usage(&self) -> Usage;
    fn begin(&self, op: &'static str);
    /// `bytes` is at most `max_bytes`. The contents are whatever was there.
    fn allocate(&self, bytes: usize) -> Buffer;
    /// Pads with zeros to a whole word.
    fn upload(&self, source: Source) -> Buffer;
    /// What it writes has failed if anything that it reads has, even with no workgroups.
    fn launch(&self, launch: &Launch);
    /// `record` is four words: a position or all ones, a spare, and a value. With a position, `result` has failed.
    fn watch(&self, record: &Buffer, result: &Buffer, describe: Describe);
}

pub struct Gpu(pub Rc<dyn Device>);

impl Gpu {
    #[inline(never)]
    fn allocate(&self, count: usize, size: usize) -> Result<Buffer> {
        Ok(self.0.allocate(checked_bytes(count, size, self.max_bytes())?))
    }

    /// Runs a kernel that defines `compute`, into a new buffer.
    #[inline(never)]
    fn produce(&self, launch: &mut Launch, dtype: DType, count: usize) -> Result<Buffer> {
        let out = self.allocate(count, dtype.size())?;
        self.0.launch(launch.write(&out, dtype, 0..count));
        Ok(out)
    }

    /// Runs a kernel that writes `count` words to `out`.
    #[inline(never)]
    fn produce_words(&self, launch: &mut Launch, count: usize, invocations: usize) -> Result<Buffer> {
        let out = self.allocate(count, 4)?;
        self.0.launch(launch.words_out("out", &out).run(invocations));
        Ok(out)
    }
}

/// The runs of at most `LONGEST_SUM` that make up `count` terms. There is always one.
fn stretches(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count.div_ceil(LONGEST_SUM).max(1)).map(move |k| (k * LONGEST_SUM, count.min((k + 1) * LONGEST_SUM)))
}

/// Shaders' loads and stores are bounds-checked by WebGPU, and results from bad positions are never given out.
fn positions(buffer: Buffer, limit: usize, skips: bool) -> Positions {
    // SAFETY: the buffer is on the GPU, so no wasm kernel can index by it.
    unsafe { Positions::new(buffer, limit, skips) }
}

impl Backend for Gpu {
    fn max_bytes(&self) -> usize {
        self.0.max_bytes()
    }

    fn usage(&self) -> Usage {
        self.0.usage()
    }

    fn begin(&self, op: &'static str) {
        self.0.begin(op);
    }

    fn upload(&self, source: Source) -> Result<Buffer> {
        checked_bytes(source.size(), 1, self.max_bytes())?;
        Ok(self.0.upload(source))
    }

    fn adopt(&self, block: &Rc<Block>) -> Result<Buffer> {
        self.upload(Source::Bytes(block.items()))
    }

    fn read(&self, _: &Buffer, _: Take) -> Pending {
        self.sync()
    }

    fn sync(&self) -> Pending {
        Box::pin(std::future::ready(Err(crate::error!(BackendUnavailable, "only JavaScript can wait for this device"))))
    }

    fn resolve(&self, index: &Buffer, dtype: DType, layout: &Layout, subject: &Subject) -> Result<Positions> {
        self.resolve_index(index, dtype, layout, subject)
    }

    fn segments(&self, offsets: &Buffer, dtype: DType, rule: OffsetRule) -> Result<Groups> {
        self.check_offsets(offsets, dtype, rule)
    }

    /// The size of the largest group tells how many passes a reduction needs.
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

    fn gather(&self, job: &Gather) -> Result<Buffer> {
        self.gather_slices(job)
    }

    fn reduce(&self, job: &Grouped) -> Result<Reduced> {
        assert!(job.epilogue.is_empty());
        self.reduce_groups(job, if job.winners { reduce::Second::Winners } else { reduce::Second::Nothing })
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

    fn unary(&self, x: &Buffer, _: DType, function: Formula) -> Result<Buffer> {
        self.map_values(x, function)
    }

    fn cast(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer> {
        self.convert(x, from, to)
    }

    fn concat(&self, job: &Concat) -> Result<Buffer> {
        self.concat_parts(job)
    }

    fn linear(&self, job: &Linear) -> Result<Buffer> {
        self.multiply_rows(job)
    }
}

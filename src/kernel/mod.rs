//! What a back end implements: a handful of kernels, each given as a plain description.
//!
//! Descriptions come from `ops`, which has checked every shape and dtype. Counts are in elements unless they say bytes.

mod buffer;
mod dense;
mod fused;
mod groups;
mod jobs;
mod order;
mod vet;
mod walk;

pub(crate) use buffer::Buffer;
pub use buffer::{Lazy, MayFail, Memory, Positions, Source};
pub use dense::*;
pub use fused::*;
pub use groups::{Column, Groups, Origin, Sources};
pub use jobs::*;
pub use order::*;
pub use vet::{Vet, Vetted};
pub use walk::{Axis, Walk};

use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::plan::{Labelling, Layout, OffsetRule, Subject};
use std::pin::Pin;
use std::rc::Rc;

/// Bytes in buffers.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub live: u64,
    pub pooled: u64,
}

/// Work that has begun, and that a caller may wait for.
pub type Pending = Pin<Box<dyn Future<Output = Result<()>>>>;
/// Is shown the bytes of a read, while they are mapped.
pub type Take = Box<dyn FnOnce(Source) -> Result<()>>;

pub trait Backend: std::any::Any + Ordering {
    /// The size of the largest buffer.
    fn max_bytes(&self) -> usize;
    fn usage(&self) -> Usage;
    /// The most bytes that live buffers and working arrays have come to since the last call.
    fn take_peak(&self) -> u64;
    /// Kernels from here on belong to the op of this name.
    fn begin(&self, _op: &'static str) {}

    fn upload(&self, source: Source) -> Result<Buffer>;
    /// As `upload`, but wasm memory is shared, not copied.
    fn adopt(&self, block: &Rc<Block>) -> Result<Buffer>;

    /// A buffer of two words, which the back end may keep for the next time.
    fn constant(&self, words: [u32; 2]) -> Result<Buffer> {
        self.upload(Source::Bytes(bytemuck::bytes_of(&words)))
    }

    /// Begins a read of `buffer` now. It succeeds only if `take` has been called, and has succeeded.
    fn read(&self, buffer: &Buffer, take: Take) -> Pending;
    /// Ends when all work so far has, with the first fault since the last sync.
    fn sync(&self) -> Pending;

    /// As `plan::resolve`. A back end may report a bad entry later, from whatever depends on the result.
    fn resolve(&self, index: &Buffer, dtype: DType, layout: &Layout, subject: &Subject) -> Result<Positions>;
    /// As `plan::check_offsets`, and it too may report later.
    fn segments(&self, offsets: &Buffer, dtype: DType, rule: OffsetRule) -> Result<Groups>;
    /// Gives `value` back, but fails with `error` if any of the bool `flags` is true. A back end may report that later,
    /// from whatever depends on the result. What else depends on `value` is not affected.
    fn guard(&self, value: &Buffer, flags: &Buffer, error: Error) -> Result<Buffer>;
    fn vet(&self, job: &Vet) -> Result<Vetted>;
    /// Shows a back end the keys of `groups` while the host has them, for it to note what it cannot find out later.
    fn study(&self, _groups: &Groups, _keys: &[u32]) {}
    /// Each element's group.
    fn keys(&self, groups: &Groups) -> Result<Positions>;
    /// Each group's last element. An empty group is a skip.
    fn last_members(&self, groups: &Groups) -> Result<Positions>;
    /// As `plan::label_edges`, for these sources and destinations.
    fn label_edges(&self, ends: [&Positions; 2], rule: Labelling) -> Result<Buffer>;

    fn gather(&self, job: &Gather) -> Result<Buffer>;
    fn reduce(&self, job: &Grouped) -> Result<Reduced>;
    fn softmax(&self, job: &Softmax) -> Result<Buffer>;
    /// Gives [numDst, heads, channels].
    fn attend(&self, job: &Attention) -> Result<Buffer>;
    fn per_edge(&self, job: &PerEdge) -> Result<Buffer>;

    fn elementwise(&self, job: &Elementwise) -> Result<Buffer>;
    /// Between real dtypes, as `Engine::cast` says. To bool, a byte may have any value.
    fn cast(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer>;
    /// `count` elements of `size` bytes, each of which is in exactly one of the pieces.
    fn arrange(&self, pieces: &[Piece], count: usize, size: usize) -> Result<Buffer>;
    /// As much of a sequence as fills `count` elements of `size` bytes.
    fn generate(&self, sequence: Sequence, count: usize, size: usize) -> Result<Buffer>;
    fn layer_norm(&self, job: &LayerNorm) -> Result<Buffer>;
    fn multiply(&self, job: &Product) -> Result<Buffer>;
    fn fused(&self, job: &Fused) -> Result<Vec<Buffer>>;
}

//! Engines, tensors and graphs, and the running of primitives. Nothing outside this module calls a back end.

mod apply;
mod explain;
#[cfg(feature = "gpu")]
mod gpu;
mod graph;
mod index;
mod launch;
mod loops;
mod lower;
mod merged;
mod padding;
mod plans;
mod run;
mod scope;
mod tape;
mod tensor;
pub(crate) mod term;
mod transfer;

pub(crate) use apply::{Arg, Call};
pub use explain::Step;
#[cfg(feature = "gpu")]
pub use gpu::Layout;
pub use graph::{Graph, Normalize};
pub(crate) use index::Index;
pub(crate) use merged::{Link, Merged, Origin};
pub(crate) use padding::Padding;
pub(crate) use tape::{Custom, Entry};
pub(crate) use tensor::Id;
pub use tensor::Tensor;
pub use transfer::Primitive;

use crate::block::checked_bytes;
use crate::cpu::Cpu;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::kernel::Backend;
use crate::shape::Shape;
use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

/// Runs ops on the CPU or on one GPU device, and holds their results there.
///
/// An op is a method. It checks its arguments and returns without waiting for a GPU; only [`Tensor::read`] and
/// [`sync`](Self::sync) wait. A clone is another handle on the same engine, which lives as long as any of its tensors.
///
/// An engine and its handles stay on the thread that made them: they are neither `Send` nor `Sync`. They share caches
/// without locks, and in a browser WebGPU's objects cannot leave their thread. A later release can grant `Send` without
/// breaking anyone, but none could take it back. Give each thread an engine of its own.
///
/// ```compile_fail,E0277
/// let engine = strew::Engine::cpu();
/// std::thread::spawn(move || drop(engine));
/// ```
#[derive(Clone)]
pub struct Engine(Rc<Shared>);

struct Shared {
    backend: Box<dyn Backend>,
    computes_float64: bool,
    /// The name that the next op is to go by, in place of its own. See `under_name`.
    called: Cell<Option<&'static str>>,
    /// The name of the op that is being called.
    op: Cell<&'static str>,
    ids: Cell<Id>,
    recording: scope::Recording,
    plans: plans::Plans,
    log: explain::Log,
    tape: tape::Tape,
}

/// The bytes that an engine holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// In live tensors and graphs, and what is remembered with them.
    pub bytes: u64,
    /// In free buffers that are kept for reuse.
    pub pooled_bytes: u64,
}

impl Engine {
    /// An engine that computes on the calling thread, with SIMD.
    pub fn cpu() -> Self {
        Self::new(Cpu::new(1), true)
    }

    /// A CPU engine that shares large jobs among `threads` threads, counting the caller's, and 64 at most.
    ///
    /// Its results have the same bits on any number of threads.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn cpu_with_threads(threads: usize) -> Self {
        Self::new(Cpu::new(threads.min(64)), true)
    }

    /// Ends when all the work so far has. It fails, once, with the first fault that a GPU has met since the last sync.
    pub fn sync(&self) -> impl Future<Output = Result<()>> + use<> {
        let computed = self.compute_all();
        self.begin("sync");
        let synced = self.backend().sync();
        async move { computed.and(synced.await) }
    }

    /// How much memory the engine holds now.
    pub fn memory(&self) -> Memory {
        let usage = self.backend().usage();
        Memory { bytes: usage.live, pooled_bytes: usage.pooled }
    }

    /// The most bytes that tensors and working arrays have come to since the last call of this method.
    pub fn take_peak_bytes(&self) -> u64 {
        self.backend().take_peak()
    }

    pub(crate) fn new(backend: impl Backend + 'static, computes_float64: bool) -> Self {
        let (called, op, ids, recording, plans, log, tape) = Default::default();
        Self(Rc::new(Shared {
            backend: Box::new(backend),
            computes_float64,
            called,
            op,
            ids,
            recording,
            plans,
            log,
            tape,
        }))
    }

    pub(crate) fn next_id(&self) -> Id {
        self.0.ids.replace(self.0.ids.get() + 1)
    }

    fn backend(&self) -> &dyn Backend {
        &*self.0.backend
    }

    /// Runs the body of an op. Its errors, and faults that the GPU meets later, start with `name`.
    pub(crate) fn op<T>(&self, name: &'static str, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let name = self.0.called.take().unwrap_or(name);
        if self.is_recording() {
            self.catch_up();
        }
        self.begin(name);
        body().map_err(|error| error.within(name))
    }

    /// Calls one op for the method `name`, so that errors name what the user wrote: "add", and not "elementwise".
    pub(crate) fn under_name<T>(&self, name: &'static str, op: impl FnOnce() -> T) -> T {
        self.0.called.set(Some(name));
        let result = op();
        self.0.called.set(None);
        result
    }

    /// The primitives from here on belong to the op of this name.
    pub(crate) fn begin(&self, name: &'static str) {
        self.0.op.set(name);
        self.backend().begin(name);
    }

    /// Refuses the argument `name`, a handle that `maker` made, unless that is this engine.
    pub(crate) fn check_owns(&self, maker: &Engine, name: &str) -> Result<()> {
        ensure!(Rc::ptr_eq(&self.0, &maker.0), BadArgument, "{name} is a handle of another engine");
        Ok(())
    }

    /// Refuses a result that no buffer could hold, before any work is done for it. One that is only recorded may never
    /// be made, so it is checked when it is.
    #[inline(never)]
    pub(crate) fn check_size(&self, shape: &Shape, dtype: DType) -> Result<()> {
        if self.is_recording() { Ok(()) } else { self.check_fits(shape, dtype) }
    }

    pub(crate) fn check_fits(&self, shape: &Shape, dtype: DType) -> Result<()> {
        checked_bytes(shape.count(), dtype.size(), self.backend().max_bytes()).map(drop)
    }

    /// Refuses the dtypes that formulas take on the CPU alone.
    pub(crate) fn check_formula(&self, dtype: DType) -> Result<()> {
        ensure!(
            !matches!(dtype, DType::Float64 | DType::Int64) || self.0.computes_float64,
            UnsupportedDtype,
            "WebGPU cannot do this with {dtype}, so it needs an engine made with backend: \"wasm\", or Engine::cpu in Rust"
        );
        Ok(())
    }

    pub(crate) fn check_arithmetic(&self, dtype: DType) -> Result<()> {
        if dtype == DType::Float64 { self.check_formula(dtype) } else { Ok(()) }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Engine").field("memory", &self.memory()).finish_non_exhaustive()
    }
}

//! Scopes, inside which primitives are recorded. They run together at the end, or when a value is asked for.

use super::apply::Call;
use super::lower::Lowered;
use super::{Engine, Tensor};
use crate::error::Result;
use crate::ir::Program;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// A long scope runs in stretches of at most this many calls.
const MOST_CALLS: usize = 4096;
/// A recorded call keeps its inputs from being freed. So a stretch also ends once the arrays that have come in during it
/// add up to this many bytes, and to several times the largest of them.
const MOST_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Recording {
    /// How many scopes are open.
    depth: Cell<usize>,
    /// Whether each op runs at its call, even in a scope.
    is_off: Cell<bool>,
    /// The calls that were put off, in order. One that has run, or whose results have all been dropped, is gone.
    calls: RefCell<Vec<Weak<Call>>>,
    stretch: Cell<Stretch>,
}

/// The calls since the engine last caught up.
#[derive(Clone, Copy, Default)]
struct Stretch {
    /// The place of the first.
    start: usize,
    /// The bytes that were live at the start, and at the latest call.
    first_bytes: u64,
    latest_bytes: u64,
    /// The most that they have grown from one call to the next.
    largest_growth: u64,
}

/// Closes a scope that a panic has left.
struct Unwinding<'a>(&'a Engine);

impl Drop for Unwinding<'_> {
    fn drop(&mut self) {
        let _ = self.0.close_scope();
    }
}

impl Engine {
    /// Runs `body`, whose ops may run later and together: at the end of the outermost scope, or when a value is read.
    /// What no handle leads to by then is not computed.
    ///
    /// Arguments are still refused at the call. A lack of memory, or a total that does not fit, may instead fail the
    /// scope or the read.
    pub fn scope<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        self.open_scope();
        let guard = Unwinding(self);
        let outcome = body();
        std::mem::forget(guard);
        let closed = self.close_scope();
        outcome.and_then(|result| closed.map(|()| result))
    }

    /// With false, each op runs by itself at its call, in a scope too. Set it while no scope is open.
    pub fn set_fuse(&self, fuse: bool) {
        self.0.recording.is_off.set(!fuse);
    }

    pub(crate) fn open_scope(&self) {
        if self.0.recording.depth.replace(self.0.recording.depth.get() + 1) == 0 {
            self.start_stretch();
        }
    }

    /// The outermost scope computes each tensor that is still held, and fails with the first error of that work.
    pub(crate) fn close_scope(&self) -> Result<()> {
        self.0.recording.depth.update(|depth| depth - 1);
        if self.0.recording.depth.get() > 0 { Ok(()) } else { self.compute_all() }
    }

    pub(super) fn is_recording(&self) -> bool {
        self.0.recording.depth.get() > 0 && !self.0.recording.is_off.get()
    }

    /// Makes `call` the source of its results.
    pub(super) fn record(&self, call: Rc<Call>, results: &[Tensor]) {
        self.0.recording.calls.borrow_mut().push(Rc::downgrade(&call));
        results.iter().for_each(|result| _ = result.storage.source.replace(Some(call.clone())));
    }

    /// Ends a stretch that has grown too long, by computing the results that no later call reads. A failure shows when
    /// a tensor that it spoils is read, or is still held at the end of the scope.
    ///
    /// A gradient is always recorded whole, since its backward pass decides what the forward pass has to keep.
    pub(super) fn catch_up(&self) {
        let (recording, bytes) = (&self.0.recording, self.backend().usage().live);
        let mut stretch = recording.stretch.get();
        stretch.largest_growth = stretch.largest_growth.max(bytes.saturating_sub(stretch.latest_bytes));
        recording.stretch.set(Stretch { latest_bytes: bytes, ..stretch });
        let is_long = recording.calls.borrow().len() - stretch.start >= MOST_CALLS;
        let is_heavy = bytes.saturating_sub(stretch.first_bytes) > MOST_BYTES.max(4 * stretch.largest_growth);
        if (is_long || is_heavy) && !self.tape().is_in_use() {
            let calls: Vec<_> = recording.calls.borrow()[stretch.start..].iter().filter_map(Weak::upgrade).collect();
            let _ = self.run(Lowered::for_last_of(calls));
            let mut calls = recording.calls.borrow_mut();
            let latest = calls.split_off(stretch.start);
            calls.extend(latest.into_iter().filter(|call| call.strong_count() > 0));
            drop(calls);
            self.start_stretch();
        }
    }

    fn start_stretch(&self) {
        let (start, bytes) = (self.0.recording.calls.borrow().len(), self.backend().usage().live);
        self.0.recording.stretch.set(Stretch { start, first_bytes: bytes, latest_bytes: bytes, largest_growth: 0 });
    }

    /// Computes these tensors together, and no more than they need. It fails if any of them has.
    pub(crate) fn compute(&self, tensors: &[Tensor]) -> Result<()> {
        let _ = self.run(Lowered::for_these(tensors.iter().map(|tensor| tensor.storage.clone()).collect()));
        tensors.iter().try_for_each(|tensor| tensor.column().map(drop))
    }

    pub(super) fn compute_all(&self) -> Result<()> {
        let calls: Vec<_> = self.0.recording.calls.take().iter().filter_map(Weak::upgrade).collect();
        let outcome = if calls.is_empty() { Ok(()) } else { self.run(Lowered::for_all_held(calls)) };
        self.start_stretch();
        outcome
    }
}

impl Tensor {
    /// Inside a scope, the primitives that have been recorded for this tensor and have not run yet, as text.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let x = engine.upload(&[1f32, 2.])?;
    /// let text = engine.scope(|| Ok(x.mul(3)?.exp()?.program()))?;
    /// assert_eq!(text, "%1: float32 [2] = mul %0, 3\n%2: float32 [2] = exp %1\ngive %2");
    /// # strew::Result::Ok(())
    /// ```
    pub fn program(&self) -> String {
        self.recorded().to_string()
    }

    pub(crate) fn recorded(&self) -> Program {
        Lowered::for_these(vec![self.storage.clone()]).program
    }
}

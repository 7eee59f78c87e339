//! Tells which kernels a piece of code ran.

use super::Engine;
use crate::error::Result;
use crate::ir::{Primitive, Type};
use std::cell::{Cell, RefCell};

/// One kernel that has run. See [`Engine::explain`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "js", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Step {
    /// Its name, which is "fused" for several ops that ran as one.
    pub kernel: &'static str,
    /// The caller's ops that it does the work of.
    pub ops: Vec<&'static str>,
    /// Those of the arrays that it writes.
    pub shapes: Vec<Vec<usize>>,
    /// The size of those arrays together.
    pub bytes: u64,
}

#[derive(Default)]
pub(super) struct Log {
    /// How many callers are listening.
    depth: Cell<usize>,
    steps: RefCell<Vec<Step>>,
}

impl Log {
    pub fn note(&self, primitive: &Primitive, ops: &[&'static str], results: &[Type]) {
        if self.depth.get() > 0 {
            // Primitives see most arrays as `[outer, length, inner]`, where an outer size of 1 would only confuse.
            let dims = |kind: &Type| kind.shape[usize::from(kind.shape.len() == 3 && kind.shape[0] == 1)..].to_vec();
            let (shapes, bytes) =
                (results.iter().map(dims).collect(), results.iter().map(|kind| kind.bytes() as u64).sum());
            self.steps.borrow_mut().push(Step { kernel: primitive.name(), ops: ops.into(), shapes, bytes });
        }
    }
}

impl Engine {
    /// Runs `body` as a scope, and tells what ran: a step for each kernel, in order.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let x = engine.upload(&[1f32, 2.])?;
    /// let (_, steps) = engine.explain(|| x.mul(3)?.exp())?;
    /// assert_eq!((steps.len(), steps[0].kernel, &steps[0].ops[..]), (1, "fused", &["mul", "exp"][..]));
    /// # strew::Result::Ok(())
    /// ```
    pub fn explain<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<(T, Vec<Step>)> {
        let start = self.open_log();
        let outcome = self.scope(body);
        let steps = self.close_log(start);
        Ok((outcome?, steps))
    }

    /// Gives the place of the next step. What an outer scope has recorded is run first, and so is not told.
    pub(crate) fn open_log(&self) -> usize {
        let _ = self.compute_all();
        self.0.log.depth.update(|depth| depth + 1);
        self.0.log.steps.borrow().len()
    }

    /// The steps from `start` on, including those that an outer scope would have put off.
    pub(crate) fn close_log(&self, start: usize) -> Vec<Step> {
        let (_, log) = (self.compute_all(), &self.0.log);
        log.depth.update(|depth| depth - 1);
        if log.depth.get() == 0 { log.steps.take() } else { log.steps.borrow()[start..].to_vec() }
    }
}

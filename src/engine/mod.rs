//! Engines, tensors and graphs: shared storage, and what is remembered with it.

mod graph;
mod merged;
mod tensor;

pub use graph::{Graph, Normalize};
pub use merged::{Link, Merged};
pub use tensor::Tensor;

use crate::block::checked_bytes;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::kernel::Backend;
use crate::shape::Shape;

pub struct Engine {
    backend: Box<dyn Backend>,
    computes_float64: bool,
}

impl Engine {
    pub fn new(backend: impl Backend + 'static, computes_float64: bool) -> Self {
        Self { backend: Box::new(backend), computes_float64 }
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    /// Refuses a result that no buffer could hold, before any work is done for it.
    pub fn check_size(&self, shape: &Shape, dtype: DType) -> Result<()> {
        checked_bytes(shape.count(), dtype.size(), self.backend.max_bytes()).map(drop)
    }

    pub fn check_arithmetic(&self, dtype: DType) -> Result<()> {
        ensure!(
            dtype != DType::Float64 || self.computes_float64,
            UnsupportedDtype,
            "WebGPU has no float64 arithmetic; use float32, or backend \"wasm\""
        );
        Ok(())
    }
}

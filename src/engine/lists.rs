//! Lists of int32 on the engine, which derived graphs are put together from.

use super::{Engine, Tensor};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Positions};
use crate::plan::{Bounds, Layout};
use crate::shape::Shape;

impl Engine {
    pub(crate) fn hold_int32(&self, list: Buffer) -> Result<Tensor> {
        let shape = Shape::new(&[list.size() / 4])?;
        Ok(self.hold(list, shape, DType::Int32))
    }

    /// A list as positions, where an entry outside `0..limit` is skipped.
    pub(crate) fn skipping(&self, list: &Buffer, limit: usize) -> Result<Positions> {
        self.backend().resolve(list, DType::Int32, &Layout::plain(list.size() / 4, limit, Bounds::Skip), &"".into())
    }
}

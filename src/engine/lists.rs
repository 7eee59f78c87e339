//! Lists of int32 on the engine, which derived graphs are put together from.

use super::{Engine, Tensor};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Concat, Part, Positions};
use crate::number::Element;
use crate::plan::{Bounds, Layout};
use crate::shape::Shape;

impl Engine {
    pub(crate) fn hold_int32(&self, list: Buffer) -> Result<Tensor> {
        let shape = Shape::new(&[list.size() / 4])?;
        Ok(self.hold(list, shape, DType::Int32))
    }

    /// The lists, end to end.
    pub(super) fn join_int32(&self, lists: Vec<Buffer>) -> Result<Buffer> {
        let part = |list: Buffer| Part { count: list.size() / 4, values: Some(list), repeat: 1 };
        let parts: Vec<_> = lists.into_iter().map(part).collect();
        self.backend().concat(&Concat { dtype: DType::Int32, parts: &parts, fill: Element::default() })
    }

    /// A list as positions, where an entry outside `0..limit` is skipped.
    pub(crate) fn skipping(&self, list: &Buffer, limit: usize) -> Result<Positions> {
        self.backend().resolve(list, DType::Int32, &Layout::plain(list.size() / 4, limit, Bounds::Skip), &"".into())
    }
}

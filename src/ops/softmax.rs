//! Softmax within groups.

use super::args::{GraphInput, GraphOperand, IndexOperand, Input, Operand};
use super::options::{ScatterSoftmaxOptions, SegmentSoftmaxOptions};
use crate::error::Result;
use crate::exec::{Engine, Index, Tensor};
use crate::ir::Primitive;
use crate::plan::{Bounds, Layout};
use crate::shape::Shape;

impl Engine {
    /// Softmax of floats among the slices that have the same entry in a 1-d index. The result has the shape of `src`.
    ///
    /// A group of only minus infinity gives 0. A group with NaN or plus infinity gives NaN.
    ///
    /// ```
    /// let shares = strew::Engine::cpu().scatter_softmax(&[3f32, 9., 3.], &[0, 1, 0], Default::default())?;
    /// assert_eq!(pollster::block_on(shares.read::<f32>())?, [0.5, 1., 0.5]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn scatter_softmax<'a>(
        &self,
        src: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        ScatterSoftmaxOptions(options): ScatterSoftmaxOptions,
    ) -> Result<Tensor> {
        self.op("scatterSoftmax", || {
            let (src, index) = (Operand::new(self, src, "src")?, IndexOperand::new(self, index, "index")?);
            let (axis, dtype) = (options.axis_of(&src.shape, "src")?, src.float(self)?);
            index.expect_shape(&Shape::new(&[src.shape[axis]])?)?;
            let size = index.size_or_implied(options.size, Bounds::Error)?;
            self.check_size(&src.shape.replace(axis, &[size])?, dtype)?;
            let groups = index.resolve(self, Layout::plain(src.shape[axis], size, Bounds::Error))?;
            softmax(self, &src, Some(groups), axis, options.log == Some(true))
        })
    }

    /// As [`scatter_softmax`](Self::scatter_softmax), for groups that are given by offsets.
    pub fn segment_softmax<'a>(
        &self,
        src: impl Into<Input<'a>>,
        offsets: impl Into<Input<'a>>,
        SegmentSoftmaxOptions(options): SegmentSoftmaxOptions,
    ) -> Result<Tensor> {
        self.op("segmentSoftmax", || {
            let (src, offsets) = (Operand::new(self, src, "src")?, IndexOperand::offsets(self, offsets)?);
            let axis = options.axis_of(&src.shape, "src")?;
            self.check_size(&src.shape.replace(axis, &[offsets.shape[0] - 1])?, src.float(self)?)?;
            softmax(self, &src, Some(offsets.segments(self, src.shape[axis])?), axis, options.log == Some(true))
        })
    }

    /// Softmax of `scores`, which has a row for each edge, among the edges that end at the same node.
    pub fn edge_softmax<'a>(&self, graph: impl Into<GraphInput<'a>>, scores: impl Into<Input<'a>>) -> Result<Tensor> {
        self.op("edgeSoftmax", || {
            let graph = GraphOperand::new(self, graph.into(), "graph")?;
            let scores = Operand::new(self, scores, "scores")?;
            let (dtype, row) = (scores.float(self)?, scores.rows(graph.num_edges, "edge")?);
            self.check_size(&Shape::join(&[&[graph.num_dst], &row])?, dtype)?;
            softmax(self, &scores, Some(graph.load(self)?.dst().clone()), 0, false)
        })
    }
}

/// With no groups, the whole axis is one.
pub fn softmax(engine: &Engine, scores: &Operand, groups: Option<Index>, axis: usize, log: bool) -> Result<Tensor> {
    let args = [scores.widened(engine)?.around(axis).into(), groups.into()];
    engine.apply(Primitive::Softmax { log }, &args)?.with_shape(scores.shape).converted(scores.dtype())
}

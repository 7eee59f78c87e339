//! The ops on runs of slices that offsets mark out.

use super::args::{IndexOperand, Input, Operand};
use super::choices::Extreme;
use super::options::{SegmentArgOptions, SegmentExpandOptions, SegmentReduceOptions, Settings};
use super::reduction::{Goal, Reduced, Reduction};
use super::results::Winners;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::shape::Shape;

impl Engine {
    /// Reduces the slices `offsets[s]..offsets[s + 1]` to slice `s`. Offsets run from 0 to the length, and never fall.
    ///
    /// ```
    /// let sums = strew::Engine::cpu().segment_reduce(&[1i64, 2, 3], &[0, 2, 2, 3], Default::default())?;
    /// assert_eq!(pollster::block_on(sums.read::<i64>())?, [3, 0, 3]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn segment_reduce<'a>(
        &self,
        src: impl Into<Input<'a>>,
        offsets: impl Into<Input<'a>>,
        SegmentReduceOptions(options): SegmentReduceOptions,
    ) -> Result<Tensor> {
        let goal = Goal::values(options.reduce);
        self.op("segmentReduce", || Ok(segments(self, src.into(), offsets.into(), goal, &options)?.values))
    }

    /// A minimum or maximum [`segment_reduce`](Self::segment_reduce), with the position in `src` of each winner.
    pub fn segment_arg<'a>(
        &self,
        src: impl Into<Input<'a>>,
        offsets: impl Into<Input<'a>>,
        reduce: Extreme,
        SegmentArgOptions(options): SegmentArgOptions,
    ) -> Result<Winners> {
        let goal = Goal::winners(reduce);
        self.op("segmentArg", || Ok(segments(self, src.into(), offsets.into(), goal, &options)?.with_winners()))
    }

    /// Repeats slice `s` of `x` once for each element of segment `s`. Offsets run from 0 to `size`.
    pub fn segment_expand<'a>(
        &self,
        x: impl Into<Input<'a>>,
        offsets: impl Into<Input<'a>>,
        SegmentExpandOptions(options): SegmentExpandOptions,
    ) -> Result<Tensor> {
        self.op("segmentExpand", || {
            let (x, offsets) = (Operand::new(self, x, "x")?, IndexOperand::offsets(self, offsets)?);
            let axis = options.axis_of(&x.shape, "x")?;
            let split = x.shape.split(axis);
            offsets.expect_shape(&Shape::new(&[split.len + 1])?)?;
            let size = options.size.map_or_else(|| offsets.last_offset(), Ok)?;
            let (shape, dtype) = (x.shape.replace(axis, &[size])?, x.dtype());
            self.check_size(&shape, dtype)?;
            let (segments, x) = (offsets.segments(self, size)?, x.load(self)?.around(axis));
            Ok(self
                .apply(Primitive::Gather { fill: Default::default() }, &[x.into(), segments.into()])?
                .with_shape(shape))
        })
    }
}

fn segments(engine: &Engine, src: Input, offsets: Input, goal: Goal, options: &Settings) -> Result<Reduced> {
    let (src, offsets) = (Operand::new(engine, src, "src")?, IndexOperand::offsets(engine, offsets)?);
    let reduction = Reduction::new(engine, goal, options, &src, None)?;
    let axis = options.axis_of(&src.shape, "src")?;
    let (split, shape) = (src.shape.split(axis), src.shape.replace(axis, &[offsets.shape[0] - 1])?);
    engine.check_size(&shape, reduction.dtype)?;
    let (groups, src) = (offsets.segments(engine, split.len)?, src.load(engine)?);
    reduction.run(src.around(axis), Some(groups), shape)
}

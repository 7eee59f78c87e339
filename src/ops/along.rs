//! Reductions and softmax along a whole axis. Each is the grouped op with one group.

use super::args::{Input, Operand};
use super::choices::Extreme;
use super::options::{ReduceArgOptions, ReduceOptions, Settings, SoftmaxOptions};
use super::reduction::{Goal, Reduced, Reduction};
use super::results::Winners;
use super::softmax::softmax;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::reduce::Reduce;
use crate::shape::{MAX_RANK, Shape, Split};

impl Engine {
    /// Reduces along an axis, or without one the whole array. It takes every [`Reduce`] but `Replace`.
    /// An empty axis has no mean, minimum, maximum or variance, so those need `fill`.
    ///
    /// Floats are added in an order that the shape fixes, which need not be that of the input.
    ///
    /// ```
    /// use strew::{Engine, Reduce, ReduceOptions};
    ///
    /// let engine = Engine::cpu();
    /// let x = engine.tensor(&[1f32, 2., 3., 6.], &[2, 2])?;
    /// let means = engine.reduce(&x, ReduceOptions::default().reduce(Reduce::Mean).axis(0))?;
    /// assert_eq!(pollster::block_on(means.read::<f32>())?, [2., 4.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn reduce<'a>(&self, x: impl Into<Input<'a>>, ReduceOptions(options): ReduceOptions) -> Result<Tensor> {
        self.op("reduce", || {
            let goal = Goal::values(options.reduce);
            ensure!(goal.reduce != Reduce::Replace, BadArgument, "reduce is \"replace\", which needs groups");
            Ok(along(self, x.into(), goal, &options)?.values)
        })
    }

    /// A minimum or maximum [`reduce`](Self::reduce), with each winner's position along the axis or in the flat array.
    pub fn reduce_arg<'a>(
        &self,
        x: impl Into<Input<'a>>,
        reduce: Extreme,
        ReduceArgOptions(options): ReduceArgOptions,
    ) -> Result<Winners> {
        self.op("reduceArg", || Ok(along(self, x.into(), Goal::winners(reduce), &options)?.with_winners()))
    }

    /// Softmax of floats along an axis, by default the last, with the rules of [`scatter_softmax`](Self::scatter_softmax).
    pub fn softmax<'a>(&self, x: impl Into<Input<'a>>, SoftmaxOptions(options): SoftmaxOptions) -> Result<Tensor> {
        self.op("softmax", || {
            let x = Operand::new(self, x, "x")?;
            let (axis, dtype) = (options.axis_or(-1, &x.shape, "x")?, x.float(self)?);
            self.check_size(&x.shape, dtype.widened())?;
            if x.shape.count() == 0 {
                return x.load(self);
            }
            softmax(self, &x, None, axis, options.log == Some(true))
        })
    }
}

fn along(engine: &Engine, x: Input, goal: Goal, options: &Settings) -> Result<Reduced> {
    let x = Operand::new(engine, x, "x")?;
    let reduction = Reduction::new(engine, goal, options, &x, None)?;
    let ones = |axes: usize| &[1; MAX_RANK][..if options.keep_dims == Some(true) { axes } else { 0 }];
    let (split, shape) = if options.axis.is_some() {
        let axis = options.axis_of(&x.shape, "x")?;
        (x.shape.split(axis), x.shape.replace(axis, ones(1))?)
    } else {
        (Split { outer: 1, len: x.shape.count(), inner: 1 }, Shape::new(ones(x.shape.len()))?)
    };
    let has_identity = matches!(goal.reduce, Reduce::Sum | Reduce::Prod | Reduce::Logsumexp);
    ensure!(
        split.len > 0 || has_identity || goal.winners || options.fill.is_some(),
        BadArgument,
        "x has shape {}, and the {} of no values is not defined; pass fill",
        x.shape,
        goal.reduce
    );
    engine.check_size(&shape, reduction.dtype)?;
    reduction.run(x.load(engine)?.view(&[split.outer, split.len, split.inner]), None, shape)
}

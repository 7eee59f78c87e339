//! Reductions and softmax along a whole axis. Each is the grouped op with one group.

use super::args::{Input, Operand};
use super::choices::Extreme;
use super::options::{List, ReduceArgOptions, ReduceOptions, Settings, SoftmaxOptions, axis_in, refuse};
use super::reduction::{Goal, Reduced, Reduction};
use super::results::Winners;
use super::softmax::softmax;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::reduce::Reduce;
use crate::shape::{MAX_RANK, Shape};

impl Engine {
    /// Reduces along an axis or several, or without any the whole array. It takes every [`Reduce`] but `Replace`.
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

/// The axes that a call reduces, from its options `axis` and `keep_dims`.
pub struct Axes {
    /// An order of all the axes in which the reduced ones are side by side.
    order: Vec<usize>,
    /// The array in that order, as `[outer, reduced, inner]`.
    dims: [usize; 3],
    pub result: Shape,
}

impl Axes {
    pub fn new(shape: &Shape, options: &Settings) -> Result<Self> {
        let listed = match (&options.axis_list, &options.axis) {
            (Some(List(axes)), axis) => refuse("axis", *axis, "with a list of axes").map(|()| Some(&axes[..]))?,
            (None, axis) => axis.as_ref().map(std::slice::from_ref),
        };
        let mut is_reduced = [listed.is_none(); MAX_RANK];
        for &given in listed.unwrap_or_default() {
            let is_repeated = std::mem::replace(&mut is_reduced[axis_in(given, shape, "x")?], true);
            ensure!(!is_repeated, BadArgument, "axis {given} is listed twice");
        }
        // The axes after the last reduced one stay where they are.
        let end = is_reduced[..shape.len()].iter().rposition(|&is| is).map_or(0, |last| last + 1);
        let part_of = |axis: usize| if axis < end { usize::from(is_reduced[axis]) } else { 2 };
        let (mut order, mut dims, mut result) = (Vec::new(), [1; 3], Vec::new());
        for (part, length) in dims.iter_mut().enumerate() {
            for axis in (0..shape.len()).filter(|&axis| part_of(axis) == part) {
                order.push(axis);
                *length *= shape[axis];
            }
        }
        for (&length, is_reduced) in shape.iter().zip(is_reduced) {
            if !is_reduced || options.keep_dims == Some(true) {
                result.push(if is_reduced { 1 } else { length });
            }
        }
        Ok(Self { order, dims, result: Shape::new(&result)? })
    }

    /// `x` as `[outer, reduced, inner]`. It is copied only if the reduced axes are apart.
    pub fn joined(&self, x: Tensor) -> Result<Tensor> {
        if self.order.is_sorted() {
            return Ok(x.view(&self.dims));
        }
        Ok(x.engine().apply(Primitive::Transpose { axes: self.order.clone() }, &[(&x).into()])?.view(&self.dims))
    }
}

fn along(engine: &Engine, x: Input, goal: Goal, options: &Settings) -> Result<Reduced> {
    let x = Operand::new(engine, x, "x")?;
    let reduction = Reduction::new(engine, goal, options, &x, None)?;
    let axes = Axes::new(&x.shape, options)?;
    let has_identity = matches!(goal.reduce, Reduce::Sum | Reduce::Prod | Reduce::Logsumexp);
    ensure!(
        axes.dims[1] > 0 || has_identity || goal.winners || options.fill.is_some(),
        BadArgument,
        "x has shape {}, and the {} of no values is not defined; pass fill",
        x.shape,
        goal.reduce
    );
    engine.check_size(&axes.result, reduction.dtype)?;
    reduction.run(axes.joined(x.load(engine)?)?, None, axes.result)
}

//! The ops that send values to the slots that an index names, and reduce those that meet.

use super::args::{IndexOperand, Input, Operand, share_dtype};
use super::choices::Extreme;
use super::gather::gather_rows;
use super::layouts;
use super::options::{ScatterArgOptions, ScatterElementsOptions, ScatterNdOptions, ScatterOptions, Settings, refuse};
use super::reduction::{Goal, Reduced, Reduction};
use super::results::Winners;
use crate::error;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::plan::{Bounds, Layout};
use crate::reduce::Reduce;
use crate::shape::Shape;

impl Engine {
    /// Sends slice `i` of `src` to slice `index[i]` of the result, as PyG's `scatter`. The index is 1-d.
    ///
    /// ```
    /// use strew::{Engine, Reduce, ScatterOptions};
    ///
    /// let options = ScatterOptions::default().reduce(Reduce::Mean).size(3);
    /// let means = Engine::cpu().scatter(&[1f32, 2., 6.], &[0, 2, 2], options)?;
    /// assert_eq!(pollster::block_on(means.read::<f32>())?, [1., 0., 4.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn scatter<'a>(
        &self,
        src: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        ScatterOptions(mut options): ScatterOptions<'a>,
    ) -> Result<Tensor> {
        let goal = Goal::values(options.reduce);
        self.op("scatter", || Ok(slices(self, src.into(), index.into(), goal, &mut options)?.values))
    }

    /// A minimum or maximum [`scatter`](Self::scatter), with the position in `src` of each winner.
    ///
    /// ```
    /// use strew::{Engine, Extreme};
    ///
    /// let best = Engine::cpu().scatter_arg(&[1f32, 7., 6.], &[0, 2, 2], Extreme::Max, Default::default())?;
    /// assert_eq!(pollster::block_on(best.arg.read::<i32>())?, [0, -1, 1]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn scatter_arg<'a>(
        &self,
        src: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        reduce: Extreme,
        ScatterArgOptions(mut options): ScatterArgOptions<'a>,
    ) -> Result<Winners> {
        let goal = Goal::winners(reduce);
        self.op("scatterArg", || Ok(slices(self, src.into(), index.into(), goal, &mut options)?.with_winners()))
    }

    /// Sends single elements, as `torch.scatter_reduce`: along axis 0, `src[i][j]` goes to `out[index[i][j]][j]`.
    ///
    /// The index may be smaller than `src`. Without `base` the result has its shape, with `size` along the axis.
    pub fn scatter_elements<'a>(
        &self,
        src: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        reduce: Reduce,
        ScatterElementsOptions(mut options): ScatterElementsOptions<'a>,
    ) -> Result<Tensor> {
        self.op("scatterElements", || {
            let call = Call::new(self, src.into(), index.into(), Goal::values(Some(reduce)), &mut options)?;
            let axis = options.axis_of(&call.src.shape.at_least_1d(), "src")?;
            layouts::check_within(&call.index, &call.src, None)?;
            if let Some(base) = &call.reduction.base {
                layouts::check_within(&call.index, base, Some(axis))?;
            }
            let shape = call.sized(call.index.shape.at_least_1d(), axis, options.size)?;
            elements(self, &call.reduction, &call.src, &call.index, axis, call.bounds, shape)
        })
    }

    /// Sends slices to the coordinates in the last axis of `index`, as ONNX's ScatterND. It needs `base` or `shape`.
    pub fn scatter_nd<'a>(
        &self,
        src: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        reduce: Reduce,
        ScatterNdOptions(mut options): ScatterNdOptions<'a>,
    ) -> Result<Tensor> {
        self.op("scatterND", || {
            let call = Call::new(self, src.into(), index.into(), Goal::values(Some(reduce)), &mut options)?;
            let given = options.shape.as_deref().map(Shape::new).transpose()?;
            let shape = match &call.reduction.base {
                Some(base) => refuse("shape", given, "with base").map(|()| base.shape)?,
                None => {
                    given.ok_or_else(|| error!(BadArgument, "shape is missing, but must be given when base is not"))?
                }
            };
            let slices = layouts::slices(&call.index, &shape, 0, call.bounds)?;
            call.src.expect_shape(&slices.shape)?;
            Ok(call.run(self, slices.layout, 1, slices.width, shape)?.values)
        })
    }
}

/// What the scatters share.
struct Call<'a> {
    src: Operand<'a>,
    index: IndexOperand<'a>,
    reduction: Reduction<'a>,
    bounds: Bounds,
}

impl<'a> Call<'a> {
    fn new(engine: &Engine, src: Input<'a>, index: Input<'a>, goal: Goal, options: &mut Settings<'a>) -> Result<Self> {
        let (mut src, index) = (Operand::new(engine, src, "src")?, IndexOperand::new(engine, index, "index")?);
        let mut base = Operand::option(engine, &mut options.base, "base")?;
        if base.is_some() {
            share_dtype(&mut [Some(&mut src), base.as_mut()])?;
            refuse("size", options.size, "with base")?;
        }
        let reduction = Reduction::new(engine, goal, options, &src, base)?;
        Ok(Self { bounds: options.bounds_rule(), src, index, reduction })
    }

    /// The shape of the result: that of the base, or else `shape` with `size` along `axis`.
    fn sized(&self, shape: Shape, axis: usize, size: Option<usize>) -> Result<Shape> {
        match &self.reduction.base {
            Some(base) => Ok(base.shape),
            None => shape.replace(axis, &[self.index.size_or_implied(size, self.bounds)?]),
        }
    }

    fn run(&self, engine: &Engine, layout: Layout, outer: usize, width: usize, shape: Shape) -> Result<Reduced> {
        engine.check_size(&shape, self.reduction.dtype)?;
        let groups = self.index.resolve(engine, layout)?;
        self.reduction.run(self.src.load(engine)?.view(&[outer, groups.elements(), width]), Some(groups), shape)
    }
}

/// Scatters whole slices by a 1-d index.
fn slices<'a>(
    engine: &Engine,
    src: Input<'a>,
    index: Input<'a>,
    goal: Goal,
    options: &mut Settings<'a>,
) -> Result<Reduced> {
    let call = Call::new(engine, src, index, goal, options)?;
    let src = call.src.shape;
    let axis = options.axis_of(&src, "src")?;
    let split = src.split(axis);
    call.index.expect_shape(&Shape::new(&[split.len])?)?;
    if let Some(base) = &call.reduction.base
        && (base.shape.len() != src.len() || base.shape.replace(axis, &[1])? != src.replace(axis, &[1])?)
    {
        return Err(base.misshapen(format_args!("must match src, {src}, off axis {axis}")));
    }
    let shape = call.sized(src, axis, options.size)?;
    call.run(engine, Layout::plain(split.len, shape[axis], call.bounds), split.outer, split.inner, shape)
}

/// Scatters element by element into a result of `shape`. Every shape has been checked.
pub fn elements(
    engine: &Engine,
    reduction: &Reduction,
    src: &Operand,
    index: &IndexOperand,
    axis: usize,
    bounds: Bounds,
    shape: Shape,
) -> Result<Tensor> {
    engine.check_size(&shape, reduction.dtype)?;
    let groups = index.resolve(engine, Layout::elements(&index.shape, &shape, Some(axis), bounds))?;
    let mut src = src.load(engine)?;
    // An index that is smaller than `src` sends only the corner of it that has the index's shape.
    if src.shape.count() != index.shape.count() {
        let corner = index.resolve(engine, Layout::elements(&index.shape, &src.shape, None, Bounds::Error))?;
        src = gather_rows(&src.view(&[src.shape.count()]), &corner)?;
    }
    Ok(reduction.run(src.view(&[1, groups.elements(), 1]), Some(groups), shape)?.values)
}

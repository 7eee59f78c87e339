//! The ops that put values in order: along an axis, or within groups.

use super::args::{IndexOperand, Input, Operand};
use super::choices::Nan;
use super::options::{
    GroupByOptions, ScatterQuantileOptions, ScatterTopKOptions, Settings, SortOptions, TopKOptions, refuse,
};
use super::results::{Grouping, Winners};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Arg, Engine, Index, Tensor};
use crate::ir::{Primitive, Real};
use crate::number::{Element, Number};
use crate::plan::Layout;
use crate::shape::Shape;

impl Engine {
    /// Sorts real values along an axis, by default the last, and gives the position that each came from.
    ///
    /// Equals stay in input order, -0 equals +0, and NaN is above everything.
    ///
    /// ```
    /// let sorted = strew::Engine::cpu().sort(&[3f32, 1., 3., 2.], Default::default())?;
    /// assert_eq!(pollster::block_on(sorted.arg.read::<i32>())?, [1, 3, 0, 2]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn sort<'a>(&self, x: impl Into<Input<'a>>, SortOptions(mut options): SortOptions) -> Result<Winners> {
        let descending = options.descending == Some(true);
        self.op("sort", || first_along(self, x.into(), None, descending, &mut options))
    }

    /// The `k` largest values along an axis, by default the last: the first `k` of a descending [`sort`](Self::sort).
    pub fn top_k<'a>(
        &self,
        x: impl Into<Input<'a>>,
        k: usize,
        TopKOptions(mut options): TopKOptions,
    ) -> Result<Winners> {
        let descending = options.largest != Some(false);
        self.op("topK", || first_along(self, x.into(), Some(k), descending, &mut options))
    }

    /// Turns a 1-d index into segments, for the ops that take offsets.
    ///
    /// ```
    /// use strew::{Engine, GroupByOptions};
    ///
    /// let groups = Engine::cpu().group_by(&[1, 0, 1], GroupByOptions::default().by(&[9f32, 5., 7.]))?;
    /// assert_eq!(pollster::block_on(groups.order.read::<i32>())?, [1, 2, 0]);
    /// assert_eq!(pollster::block_on(groups.offsets.read::<i32>())?, [0, 1, 3]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn group_by<'a>(
        &self,
        index: impl Into<Input<'a>>,
        GroupByOptions(mut options): GroupByOptions<'a>,
    ) -> Result<Grouping> {
        self.op("groupBy", || {
            let (index, by) = (IndexOperand::new(self, index, "index")?, Operand::option(self, &mut options.by, "by")?);
            match &by {
                Some(by) => check_real(self, by)?,
                None => refuse("descending", options.descending, "without by")?,
            }
            let groups = groups_of(self, &index, by.as_ref(), &options, 1)?;
            let by = Operand::load_optional(self, by.as_ref())?;
            let members = Primitive::Members { descending: options.descending == Some(true) };
            let [order, offsets] = self.apply_each(members, &[groups.into(), by.into()])?;
            Ok(Grouping { order, offsets })
        })
    }

    /// The `k` largest of each group of a 1-d `src`, as `[size, k]`. Where a group runs out, `arg` is -1.
    pub fn scatter_top_k<'a>(
        &self,
        src: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        k: usize,
        ScatterTopKOptions(options): ScatterTopKOptions,
    ) -> Result<Winners> {
        self.op("scatterTopK", || {
            let (src, index) = (Operand::new(self, src, "src")?, IndexOperand::new(self, index, "index")?);
            check_real(self, &src)?;
            let fill = options.fill_or(0.0, src.dtype())?;
            let groups = groups_of(self, &index, Some(&src), &options, k)?;
            let (row, descending) = (src.load(self)?.view(&[1, groups.elements()]), options.largest != Some(false));
            let [values, arg] =
                self.apply_each(Primitive::First { k, descending, fill }, &[row.into(), groups.into()])?;
            Ok(Winners { values, arg })
        })
    }

    /// The quantile `q`, from 0 to 1, of each group of 1-d floats. It interpolates linearly, as NumPy and pandas do.
    ///
    /// ```
    /// let medians = strew::Engine::cpu().scatter_quantile(&[1f32, 5., 2.], &[0, 1, 0], 0.5, Default::default())?;
    /// assert_eq!(pollster::block_on(medians.read::<f32>())?, [1.5, 5.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn scatter_quantile<'a>(
        &self,
        src: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        q: f64,
        ScatterQuantileOptions(options): ScatterQuantileOptions,
    ) -> Result<Tensor> {
        self.op("scatterQuantile", || {
            let (src, index) = (Operand::new(self, src, "src")?, IndexOperand::new(self, index, "index")?);
            ensure!((0.0..=1.0).contains(&q), BadArgument, "q is {}, outside [0, 1]", Number::from(q));
            let dtype = src.float(self)?;
            // The fill must fit the result's dtype, but the kernel takes it in the dtype that it computes in.
            options.fill_or(0.0, dtype)?;
            let (fill, ignore_nan) = (options.fill_or(0.0, dtype.widened())?, options.nan == Some(Nan::Ignore));
            let (groups, x) = (groups_of(self, &index, Some(&src), &options, 1)?, src.widened(self)?);
            self.apply(Primitive::Quantile { q: Real(q), ignore_nan, fill }, &[x.into(), groups.into()])?
                .converted(dtype)
        })
    }
}

pub fn check_real(engine: &Engine, x: &Operand) -> Result<()> {
    if x.dtype().is_complex() {
        return Err(x.mistyped(format_args!("must be of a real dtype")));
    }
    engine.check_arithmetic(x.dtype())
}

/// The groups of a 1-d index, which has an entry for each of `values`. The result will have `each` values for each group.
pub fn groups_of(
    engine: &Engine,
    index: &IndexOperand,
    values: Option<&Operand>,
    options: &Settings,
    each: usize,
) -> Result<Index> {
    let (length, bounds) = (index.length()?, options.bounds_rule());
    values.map_or(Ok(()), |values| values.expect_shape(&index.shape))?;
    let size = index.size_or_implied(options.size, bounds)?;
    let widest = values.map(Operand::dtype).filter(|dtype| dtype.size() > 4).unwrap_or(DType::Int32);
    engine.check_size(&Shape::new(&[size, each])?, widest)?;
    index.resolve(engine, Layout::plain(length, size, bounds))
}

/// The first `k` along an axis, or all. The axis is moved last, so that the kernels sort rows.
fn first_along(
    engine: &Engine,
    x: Input,
    k: Option<usize>,
    descending: bool,
    options: &mut Settings,
) -> Result<Winners> {
    let x = Operand::new(engine, x, "x")?;
    check_real(engine, &x)?;
    let axis = options.axis_or(-1, &x.shape, "x")?;
    let (split, k) = (x.shape.split(axis), k.unwrap_or(x.shape[axis]));
    ensure!(k <= split.len, BadArgument, "k is {k}, but x has only {} along axis {axis}", split.len);
    let shape = x.shape.replace(axis, &[k])?;
    engine.check_size(&x.shape, DType::Int32)?;

    let swapped = |x: Tensor| engine.apply(Primitive::Transpose { axes: vec![0, 2, 1] }, &[x.into()]);
    let rows = swapped(x.load(engine)?.around(axis))?.view(&[split.outer * split.inner, split.len]);
    let first = Primitive::First { k, descending, fill: Element::default() };
    let [values, arg] = engine.apply_each(first, &[rows.into(), Arg::Absent])?;
    let back = |rows: Tensor| Ok(swapped(rows.view(&[split.outer, split.inner, k]))?.with_shape(shape));
    Ok(Winners { values: back(values)?, arg: back(arg)? })
}

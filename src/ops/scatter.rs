//! `scatter`, `scatterArg`, `scatterElements` and `scatterND`.

use super::args::{Index, Input, Options, share_dtype};
use super::reduction::{Offer, Reduced, Reduction};
use super::{Args, Output, layouts};
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::Gather;
use crate::plan::{Bounds, Layout};
use crate::shape::Shape;

struct Call {
    src: Input,
    index: Index,
    options: Options,
    reduction: Reduction,
    bounds: Bounds,
}

impl Call {
    fn read(engine: &Engine, [src, index, options, _]: &Args, offer: Offer) -> Result<Self> {
        let (mut src, index, mut options) =
            (Input::new(src, "src")?, Index::new(index, "index")?, Options::new(options)?);
        let mut base = if offer == Offer::Winners { None } else { options.input("base")? };
        if base.is_some() {
            share_dtype(&mut [Some(&mut src), base.as_mut()])?;
            options.refuse("size", "with base")?;
            options.refuse("shape", "with base")?;
        }
        let reduction = Reduction::read(engine, &mut options, offer, &src, base)?;
        Ok(Self { bounds: options.bounds()?, src, index, options, reduction })
    }

    /// Takes the last option, `size`, and gives `shape` with that along `axis`.
    fn sized(&mut self, shape: Shape, axis: usize) -> Result<Shape> {
        let size = self.options.size("size")?;
        self.options.finish()?;
        match &self.reduction.base {
            Some(base) => Ok(base.shape),
            None => shape.replace(axis, &[self.index.size_or_implied(size, self.bounds)?]),
        }
    }

    fn run(&self, engine: &Engine, layout: Layout, outer: usize, width: usize, shape: Shape) -> Result<Output> {
        engine.check_size(&shape, self.reduction.dtype)?;
        let (groups, src) = (self.index.groups(engine, layout)?, self.src.load(engine)?);
        Ok(self.reduction.run(engine, self.reduction.rows(&src, &groups, outer, width), shape)?.into())
    }
}

pub fn scatter(engine: &Engine, args: &Args, winners: bool) -> Result<Output> {
    let mut call = Call::read(engine, args, if winners { Offer::Winners } else { Offer::Any })?;
    let src = call.src.shape;
    let axis = call.options.axis(&src, "src")?;
    let split = src.split(axis);
    call.index.expect_shape(&Shape::new(&[split.len])?)?;
    if let Some(base) = &call.reduction.base
        && (base.shape.len() != src.len() || base.shape.replace(axis, &[1])? != src.replace(axis, &[1])?)
    {
        return Err(base.misshapen(format_args!("must match src, {src}, off axis {axis}")));
    }
    let shape = call.sized(src, axis)?;
    call.run(engine, Layout::plain(split.len, shape[axis], call.bounds), split.outer, split.inner, shape)
}

pub fn scatter_elements(engine: &Engine, args: &Args) -> Result<Output> {
    let mut call = Call::read(engine, args, Offer::Named)?;
    let axis = call.options.axis(&call.src.shape.at_least_1d(), "src")?;
    layouts::check_within(&call.index, &call.src, None)?;
    if let Some(base) = &call.reduction.base {
        layouts::check_within(&call.index, base, Some(axis))?;
    }
    let shape = call.sized(call.index.shape.at_least_1d(), axis)?;
    Ok(elements(engine, &call.reduction, &call.src, &call.index, axis, call.bounds, shape)?.into())
}

/// Scatters element by element into a result of `shape`. Every shape has been checked.
pub fn elements(
    engine: &Engine,
    reduction: &Reduction,
    src: &Input,
    index: &Index,
    axis: usize,
    bounds: Bounds,
    shape: Shape,
) -> Result<Reduced> {
    engine.check_size(&shape, reduction.dtype)?;
    let groups = index.groups(engine, layouts::elements(&index.shape, &shape, Some(axis), bounds))?;
    let mut src = src.load(engine)?;
    if src.shape.count() != index.shape.count() {
        let corner = index.positions(engine, layouts::elements(&index.shape, &src.shape, None, Bounds::Error))?;
        src = Tensor::new(
            engine.backend().gather(&Gather::rows(src.buffer(), &corner, src.dtype.size()))?,
            index.shape,
            src.dtype,
        );
    }
    reduction.run(engine, reduction.rows(&src, &groups, 1, 1), shape)
}

pub fn scatter_nd(engine: &Engine, args: &Args) -> Result<Output> {
    let mut call = Call::read(engine, args, Offer::Named)?;
    let shape = match (&call.reduction.base, call.options.take("shape")) {
        (Some(base), _) => base.shape,
        (None, shape) if shape.is_absent() => return Err(shape.unexpected("shape", "given when base is not")),
        (None, shape) => shape.shape("shape", None)?,
    };
    call.options.finish()?;
    let slices = layouts::slices(&call.index, &shape, 0, call.bounds)?;
    call.src.expect_shape(&slices.shape)?;
    call.run(engine, slices.layout, 1, slices.width, shape)
}

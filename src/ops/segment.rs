//! `segmentReduce`, `segmentArg` and `segmentExpand`.

use super::args::{Index, Input, Options};
use super::reduction::{Offer, Reduction};
use super::{Args, Output};
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::Gather;
use crate::shape::Shape;

pub fn segment_reduce(engine: &Engine, [src, offsets, options, _]: &Args, winners: bool) -> Result<Output> {
    let (src, offsets, mut options) = (Input::new(src, "src")?, Index::offsets(offsets)?, Options::new(options)?);
    let reduction =
        Reduction::read(engine, &mut options, if winners { Offer::Winners } else { Offer::Any }, &src, None)?;
    let axis = options.axis(&src.shape, "src")?;
    options.finish()?;
    let (split, shape) = (src.shape.split(axis), src.shape.replace(axis, &[offsets.shape[0] - 1])?);
    engine.check_size(&shape, reduction.dtype)?;
    let (groups, src) = (offsets.segments(engine, split.len)?, src.load(engine)?);
    Ok(reduction.run(engine, reduction.rows(&src, &groups, split.outer, split.inner), shape)?.into())
}

pub fn segment_expand(engine: &Engine, [x, offsets, options, _]: &Args) -> Result<Output> {
    let (x, offsets, mut options) = (Input::new(x, "x")?, Index::offsets(offsets)?, Options::new(options)?);
    let (axis, size) = (options.axis(&x.shape, "x")?, options.size("size")?);
    options.finish()?;
    let split = x.shape.split(axis);
    offsets.expect_shape(&Shape::new(&[split.len + 1])?)?;
    let size = size.map_or_else(|| offsets.last_offset(), Ok)?;
    let (shape, dtype) = (x.shape.replace(axis, &[size])?, x.dtype());
    engine.check_size(&shape, dtype)?;
    let (keys, x) = (engine.backend().keys(&*offsets.segments(engine, size)?)?, x.load(engine)?);
    let job =
        Gather { outer: split.outer, ..Gather::rows(x.buffer(), &keys, split.inner.saturating_mul(dtype.size())) };
    Ok(Output::Tensor(Tensor::new(engine.backend().gather(&job)?, shape, dtype)))
}

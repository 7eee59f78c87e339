//! `scatterSoftmax`, `segmentSoftmax` and `edgeSoftmax`.

use super::args::{GraphInput, Index, Input, Options};
use super::dense::{narrowed, widened};
use super::{Args, Output};
use crate::engine::Engine;
use crate::error::Result;
use crate::kernel::{Groups, Softmax};
use crate::plan::{Bounds, Layout};
use crate::shape::Shape;

fn softmax(engine: &Engine, scores: &Input, groups: &Groups, axis: usize, log: bool) -> Result<Output> {
    let (x, split) = (widened(engine, scores)?, scores.shape.split(axis));
    let job = Softmax { dtype: x.dtype, groups, outer: split.outer, width: split.inner, x: x.buffer(), log };
    narrowed(engine, engine.backend().softmax(&job)?, scores.shape, scores.dtype()).map(Output::Tensor)
}

pub fn scatter_softmax(engine: &Engine, [src, index, options, _]: &Args) -> Result<Output> {
    let (src, index, mut options) = (Input::new(src, "src")?, Index::new(index, "index")?, Options::new(options)?);
    let (axis, size, log) = (options.axis(&src.shape, "src")?, options.size("size")?, options.flag("log", false)?);
    options.finish()?;
    let dtype = src.float(engine)?;
    index.expect_shape(&Shape::new(&[src.shape[axis]])?)?;
    let size = index.size_or_implied(size, Bounds::Error)?;
    engine.check_size(&src.shape.replace(axis, &[size])?, dtype)?;
    softmax(engine, &src, &*index.groups(engine, Layout::plain(src.shape[axis], size, Bounds::Error))?, axis, log)
}

pub fn segment_softmax(engine: &Engine, [src, offsets, options, _]: &Args) -> Result<Output> {
    let (src, offsets, mut options) = (Input::new(src, "src")?, Index::offsets(offsets)?, Options::new(options)?);
    let (axis, log) = (options.axis(&src.shape, "src")?, options.flag("log", false)?);
    options.finish()?;
    engine.check_size(&src.shape.replace(axis, &[offsets.shape[0] - 1])?, src.float(engine)?)?;
    softmax(engine, &src, &*offsets.segments(engine, src.shape[axis])?, axis, log)
}

pub fn edge_softmax(engine: &Engine, [graph, scores, options, _]: &Args) -> Result<Output> {
    let (graph, scores) = (GraphInput::new(graph, "graph")?, Input::new(scores, "scores")?);
    Options::new(options)?.finish()?;
    let (dtype, row) = (scores.float(engine)?, scores.rows(graph.num_edges, "edge")?);
    engine.check_size(&Shape::join(&[&[graph.num_dst], &row])?, dtype)?;
    softmax(engine, &scores, &graph.load(engine)?.groups, 0, false)
}

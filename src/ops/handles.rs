//! The methods of engines, tensors and graphs that make handles.

use super::args::{GraphInput, Index, Input, Options, Value};
use super::{Args, Output};
use crate::dtype::DType;
use crate::engine::{Engine, Graph, Tensor};
use crate::ensure;
use crate::error::Result;
use crate::kernel::Positions;
use crate::shape::Shape;

pub fn tensor(engine: &Engine, [input, options, ..]: &Args) -> Result<Output> {
    let mut options = Options::new(options)?;
    let (shape, dtype) = (options.take("shape"), options.take("dtype"));
    options.finish()?;
    Input::described(input, "input".into(), shape, dtype)?.upload(engine).map(Output::Tensor)
}

pub fn index(engine: &Engine, [input, options, ..]: &Args) -> Result<Output> {
    Options::new(options)?.finish()?;
    Index::new(input, "input")?.upload(engine).map(Output::Tensor)
}

pub fn graph(engine: &Engine, [spec, options, ..]: &Args) -> Result<Output> {
    Options::new(options)?.finish()?;
    GraphInput::new(spec, "spec")?.load(engine).map(Output::Graph)
}

pub fn reshape(_: &Engine, [this, shape, ..]: &Args) -> Result<Output> {
    let Value::Tensor(tensor) = this else { return Err(this.unexpected("this", "a Tensor")) };
    let (mut tensor, shape) = (tensor.clone(), shape.shape("shape", Some(tensor.shape.count()))?);
    ensure!(
        shape.count() == tensor.shape.count(),
        ShapeMismatch,
        "shape is {shape}, but the tensor's is {}",
        tensor.shape
    );
    tensor.shape = shape;
    Ok(Output::Tensor(tensor))
}

fn this_graph([this, ..]: &Args) -> Result<&Graph> {
    if let Value::Graph(graph) = this { Ok(graph) } else { Err(this.unexpected("this", "a Graph")) }
}

pub fn edges(_: &Engine, args: &Args) -> Result<Output> {
    let graph = this_graph(args)?;
    let shape = Shape::new(&[graph.num_edges()])?;
    let ends = |ends: &Positions| Output::Tensor(Tensor::new(ends.buffer().clone(), shape, DType::Int32));
    Ok(Output::record([("src", ends(graph.src())), ("dst", ends(graph.dst()))]))
}

pub fn in_degree(engine: &Engine, args: &Args) -> Result<Output> {
    this_graph(args)?.in_degree(engine.backend()).map(Output::Tensor)
}

pub fn reverse(engine: &Engine, args: &Args) -> Result<Output> {
    this_graph(args)?.reverse(engine.backend()).map(Output::Graph)
}

pub fn with_self_loops(engine: &Engine, args: &Args) -> Result<Output> {
    let graph = this_graph(args)?;
    ensure!(!graph.is_bipartite, BadArgument, "the graph is bipartite");
    let (graph, map) = graph.with_self_loops(engine.backend())?;
    Ok(Output::record([("graph", Output::Graph(graph)), ("edgeMap", Output::Tensor(map))]))
}

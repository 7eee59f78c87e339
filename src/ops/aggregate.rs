//! `aggregate` and `aggregateArg`.

use super::args::{GraphInput, Input, Options, share_dtype};
use super::gather::look_up;
use super::reduction::{Offer, Reduced, Reduction};
use super::{Args, Output};
use crate::engine::{Engine, Graph, Tensor};
use crate::error;
use crate::error::Result;
use crate::kernel::{Edge, Grouped};
use crate::pointwise::Binary;
use crate::shape::Shape;

/// How messages are made and reduced.
pub struct Aggregation {
    pub reduction: Reduction,
    pub combine: Binary,
}

impl Aggregation {
    /// Takes the last options. `values` has the call's dtype.
    pub fn read(engine: &Engine, options: &mut Options, values: &Input, has_both: bool, winners: bool) -> Result<Self> {
        if !has_both {
            options.refuse("combine", "with one operand")?;
        }
        let combine = options.choice("combine", Binary::COMBINES, Some(Binary::Mul))?;
        values.float(engine)?;
        let reduction =
            Reduction::read(engine, options, if winners { Offer::Winners } else { Offer::Graph }, values, None)?;
        options.finish().map(|()| Self { reduction, combine })
    }

    /// There is a node operand, an edge operand or both. `shape` is the result's.
    pub fn run(
        &self,
        engine: &Engine,
        graph: &Graph,
        x: Option<&Tensor>,
        edge: Option<&Tensor>,
        shape: Shape,
    ) -> Result<Reduced> {
        let rows = self.reduction.rows(x.or(edge).expect("an operand"), &graph.groups, 1, shape.stride(0));
        let edge =
            x.and(edge).map(|edge| Edge { values: edge.column(), width: edge.shape.stride(0), combine: self.combine });
        self.reduction.run(engine, Grouped { sources: x.map(|_| &graph.sources), edge, ..rows }, shape)
    }
}

/// The shape of one message.
pub fn message_shape(graph: &GraphInput, x: Option<&Input>, edge: Option<&Input>) -> Result<Shape> {
    let node = x.map(|x| x.rows(graph.num_src, "source node")).transpose()?;
    let per_edge = edge.map(|edge| edge.rows(graph.num_edges, "edge")).transpose()?;
    if let (Some(node), Some(row), Some(edge)) = (node, per_edge, edge) {
        let shared = row.iter().zip(node.iter()).take_while(|(own, other)| own == other).count();
        if !(row.is_empty() || row.len() == node.len() && row[shared..].iter().all(|&dim| dim == 1)) {
            return Err(edge.misshapen(format_args!(
                "must be 1-d, or have rows like the nodes', {node}, with 1s for any last sizes"
            )));
        }
    }
    node.or(per_edge).ok_or_else(nothing_to_send)
}

pub fn nothing_to_send() -> crate::error::Error {
    error!(BadArgument, "there are neither node values nor edge values, so there is nothing to send")
}

pub fn aggregate(engine: &Engine, [graph, x, options, _]: &Args, winners: bool) -> Result<Output> {
    let (graph, mut x, mut options) =
        (GraphInput::new(graph, "graph")?, Input::optional(x, "x")?, Options::new(options)?);
    let mut edge = options.input("edge")?;
    share_dtype(&mut [x.as_mut(), edge.as_mut()])?;
    let (x, edge) = (x.as_ref(), edge.as_ref());
    let aggregation = Aggregation::read(
        engine,
        &mut options,
        x.or(edge).ok_or_else(nothing_to_send)?,
        x.and(edge).is_some(),
        winners,
    )?;
    let shape = Shape::join(&[&[graph.num_dst], &message_shape(&graph, x, edge)?])?;
    engine.check_size(&shape, aggregation.reduction.dtype)?;

    let load = |input: Option<&Input>| input.map(|input| input.load(engine)).transpose();
    let graph = graph.load(engine)?;
    let Reduced { values, winners } =
        aggregation.run(engine, &graph, load(x)?.as_ref(), load(edge)?.as_ref(), shape)?;
    let Some(arg) = winners else { return Ok(Output::Tensor(values)) };
    let node = look_up(engine, graph.src().buffer(), &arg)?;
    Ok(Output::record([("values", Output::Tensor(values)), ("arg", Output::Tensor(arg)), ("argNode", node)]))
}

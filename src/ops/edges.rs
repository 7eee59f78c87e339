//! `edgeApply` and `edgeNormalize`.

use super::args::{GraphInput, Input, Options, share_dtype};
use super::dense::{narrowed, widened};
use super::{Args, Output};
use crate::dtype::DType;
use crate::engine::{Engine, Graph, Normalize, Tensor};
use crate::ensure;
use crate::error::Result;
use crate::kernel::{Buffer, Concat, EdgeOp, Grouped, Part, PerEdge, Picked, Positions};
use crate::named::Named;
use crate::number::Element;
use crate::pointwise::{Binary, Helper, Unary};
use crate::reduce::Reduce;
use crate::shape::Shape;

pub fn edge_apply(engine: &Engine, [graph, a, b, options]: &Args) -> Result<Output> {
    let (graph, mut options) = (GraphInput::new(graph, "graph")?, Options::new(options)?);
    let (mut a, mut b) = (Input::new(a, "a")?, Input::new(b, "b")?);
    let binary = Binary::COMBINES.get(options.take("op").among("op", &["add", "sub", "mul", "div", "dot"])?);
    options.finish()?;
    share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
    let (dtype, row) = (a.float(engine)?, a.rows(graph.num_src, "source node")?);
    b.expect_shape(&Shape::join(&[&[graph.num_dst], &row])?)?;
    let (op, row) = match (binary, row.split_last()) {
        (Some(&op), _) => (EdgeOp::Binary(op.into()), &row[..]),
        (None, Some((&depth, rest))) => (EdgeOp::Dot(depth), rest),
        (None, None) => return Err(a.misshapen(format_args!("\"dot\" needs a feature axis to sum over"))),
    };
    let shape = Shape::join(&[&[graph.num_edges], row])?;
    engine.check_size(&shape, dtype.widened())?;

    let (graph, a, b) = (graph.load(engine)?, widened(engine, &a)?, widened(engine, &b)?);
    let (a, b) =
        (Picked { values: a.buffer(), at: Some(graph.src()) }, Picked { values: b.buffer(), at: Some(graph.dst()) });
    let job = PerEdge { dtype: dtype.widened(), op, edges: graph.num_edges(), width: shape.stride(0), a, b };
    narrowed(engine, engine.backend().per_edge(&job)?, shape, dtype).map(Output::Tensor)
}

pub fn edge_normalize(engine: &Engine, [graph, weights, options, _]: &Args) -> Result<Output> {
    let (graph, weights, mut options) =
        (GraphInput::new(graph, "graph")?, Input::optional(weights, "weights")?, Options::new(options)?);
    let by = options.choice("by", Normalize::ALL, None)?;
    options.finish()?;
    ensure!(
        by != Normalize::Symmetric || !graph.is_bipartite,
        BadArgument,
        "by is \"symmetric\", but the graph is bipartite"
    );
    let shape = Shape::new(&[graph.num_edges])?;
    let Some(weights) = weights else {
        let (graph, dtype) = (graph.load(engine)?, DType::Float32);
        let unweighted = || {
            let parts = [Part { values: None, count: shape[0], repeat: 1 }];
            let ones = engine.backend().concat(&Concat { dtype, parts: &parts, fill: Element::of(1.0, dtype) })?;
            Ok(Tensor::new(normalize(engine, &graph, &ones, dtype, by)?, shape, dtype))
        };
        return graph.normalized[by as usize].get(unweighted).map(Output::Tensor);
    };
    let dtype = weights.float(engine)?;
    weights.expect_shape(&shape)?;
    let normalized = normalize(engine, &graph.load(engine)?, widened(engine, &weights)?.buffer(), dtype.widened(), by)?;
    narrowed(engine, normalized, shape, dtype).map(Output::Tensor)
}

fn normalize(engine: &Engine, graph: &Graph, weights: &Buffer, dtype: DType, by: Normalize) -> Result<Buffer> {
    let backend = engine.backend();
    let graph = if by == Normalize::Src { graph.reverse(backend)? } else { graph.clone() };
    let degrees = backend.reduce(&Grouped::rows(weights, dtype, Reduce::Sum.into(), &graph.groups, 1))?.values;
    let divide = |values: &Buffer, divisors: &Buffer, ends: &Positions| {
        let (a, b) = (Picked { values, at: None }, Picked { values: divisors, at: Some(ends) });
        backend.per_edge(&PerEdge {
            dtype,
            op: EdgeOp::Binary(Helper::DivOrZero.into()),
            edges: graph.num_edges(),
            width: 1,
            a,
            b,
        })
    };
    if by != Normalize::Symmetric {
        return divide(weights, &degrees, graph.dst());
    }
    // By each root in turn: the product of two degrees could overflow or vanish.
    let roots = backend.unary(&degrees, dtype, Unary::Sqrt.into())?;
    divide(&divide(weights, &roots, graph.dst())?, &roots, graph.src())
}

//! Message passing: each node reduces what arrives along its edges.

use super::args::{GraphInput, GraphOperand, Input, Operand, share_dtype};
use super::choices::{Combine, Extreme};
use super::dense::Finish;
use super::gather::look_up;
use super::missing;
use super::options::{AggregateArgOptions, AggregateOptions, Settings, refuse};
use super::reduction::{Goal, Reduced, Reduction};
use super::results::{EdgeWinners, Winners};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::exec::{Arg, Engine, Graph, Tensor};
use crate::ir::{Primitive, Reducing};
use crate::reduce::Reduce;
use crate::shape::Shape;
use crate::{ensure, error};

impl Engine {
    /// Reduces, for each node `v`, the message `x[u] combine edge[e]` of each edge `e` from `u` to `v`.
    ///
    /// It takes floats or int32, and `Sum`, `Mean`, `Min` or `Max`. A mean divides by the number of edges, whatever their
    /// weights. With [`Input::none`] for `x`, the edge values are sent alone. No array of messages is made.
    /// With float32, a bias and an activation can be applied to each row of the result, empty ones too.
    ///
    /// ```
    /// use strew::{AggregateOptions, Engine};
    ///
    /// let engine = Engine::cpu();
    /// let graph = engine.graph(&[0, 1], &[2, 2], 3)?;
    /// let sums = engine.aggregate(&graph, &[1f32, 2., 4.], AggregateOptions::default().edge(&[10f32, 100.]))?;
    /// assert_eq!(pollster::block_on(sums.read::<f32>())?, [0., 0., 210.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn aggregate<'a>(
        &self,
        graph: impl Into<GraphInput<'a>>,
        x: impl Into<Input<'a>>,
        AggregateOptions(mut options): AggregateOptions<'a>,
    ) -> Result<Tensor> {
        let goal = Goal::values(options.reduce);
        self.op("aggregate", || Ok(pass_messages(self, graph.into(), x.into(), goal, &mut options)?.1.values))
    }

    /// A minimum or maximum [`aggregate`](Self::aggregate), with each winning edge and its source node.
    pub fn aggregate_arg<'a>(
        &self,
        graph: impl Into<GraphInput<'a>>,
        x: impl Into<Input<'a>>,
        reduce: Extreme,
        AggregateArgOptions(mut options): AggregateArgOptions<'a>,
    ) -> Result<EdgeWinners> {
        self.op("aggregateArg", || {
            let (graph, reduced) = pass_messages(self, graph.into(), x.into(), Goal::winners(reduce), &mut options)?;
            let Winners { values, arg } = reduced.with_winners();
            Ok(EdgeWinners { arg_node: look_up(&graph.src().list(self)?, &arg)?, values, arg })
        })
    }
}

fn pass_messages<'a>(
    engine: &Engine,
    graph: GraphInput,
    x: Input<'a>,
    goal: Goal,
    options: &mut Settings<'a>,
) -> Result<(Graph, Reduced)> {
    let (graph, mut x) = (GraphOperand::new(engine, graph, "graph")?, Operand::optional(engine, x, "x".into())?);
    let mut edge = Operand::option(engine, &mut options.edge, "edge")?;
    let mut finish = Finish::new(engine, options)?;
    share_dtype(&mut [x.as_mut(), edge.as_mut(), finish.bias.as_mut()])?;
    let (x, edge) = (x.as_ref(), edge.as_ref());
    let values = x.or(edge).ok_or_else(nothing_to_send)?;
    let aggregation = Aggregation::new(engine, goal, options, values, x.and(edge).is_some())?;
    let shape = result_shape(&graph, x, edge)?;
    finish.check(values, &Shape::new(&shape[1..])?)?;
    engine.check_size(&shape, aggregation.reduction.dtype)?;

    let load = |operand| Operand::load_optional(engine, operand);
    let graph = graph.load(engine)?;
    let reduced = aggregation.run(&graph, load(x)?.as_ref(), load(edge)?.as_ref(), &finish, shape)?;
    Ok((graph, reduced))
}

/// How messages are made and reduced.
pub struct Aggregation {
    pub reduction: Reduction<'static>,
    pub combine: Combine,
}

impl Aggregation {
    /// `values` has the call's dtype. `has_both` says that there are node values and edge values.
    pub fn new(engine: &Engine, goal: Goal, options: &Settings, values: &Operand, has_both: bool) -> Result<Self> {
        if !has_both {
            refuse("combine", options.combine, "with one operand")?;
        }
        if values.dtype() != DType::Int32 {
            values.float(engine)?;
        } else if options.combine == Some(Combine::Div) {
            return Err(values.mistyped(format_args!("combine \"div\" takes floats")));
        }
        ensure!(
            matches!(goal.reduce, Reduce::Sum | Reduce::Mean | Reduce::Min | Reduce::Max),
            BadArgument,
            "reduce is \"{}\", but must be one of \"sum\" \"mean\" \"min\" \"max\"",
            goal.reduce
        );
        let reduction = Reduction::new(engine, goal, options, values, None)?;
        Ok(Self { reduction, combine: options.combine.unwrap_or(Combine::Mul) })
    }

    /// There is a node operand, an edge operand or both. `shape` is the result's.
    pub fn run(
        &self,
        graph: &Graph,
        x: Option<&Tensor>,
        edge: Option<&Tensor>,
        finish: &Finish,
        shape: Shape,
    ) -> Result<Reduced> {
        let (engine, width) = (graph.engine(), shape.stride(0));
        let (reducing, bias) =
            (Reducing { activation: finish.activation, ..self.reduction.how }, Arg::from(finish.load(engine)?));
        if self.reduction.leaves_out_nan() {
            let values = missing::aggregate(&reducing, graph, [x, edge], self.combine, &bias, width)?;
            return Ok(Reduced::new(vec![values], shape));
        }
        let results = match (x, edge) {
            (Some(x), _) => {
                let (x, edge) =
                    (x.view(&[x.shape[0], width]), edge.map(|edge| edge.view(&[edge.shape[0], edge.shape.stride(0)])));
                let aggregate = Primitive::Aggregate { reducing, combine: self.combine.function() };
                engine.apply_all(aggregate, &[x.into(), graph.dst().into(), graph.src().into(), edge.into(), bias])
            }
            (None, edge) => {
                let rows = edge.expect("an operand").view(&[1, graph.num_edges(), width]);
                engine.apply_all(Primitive::Reduce(reducing), &[rows.into(), graph.dst().into(), Arg::Absent, bias])
            }
        };
        Ok(Reduced::new(results?, shape))
    }
}

/// One row for each destination node, in the shape of a message.
pub fn result_shape(graph: &GraphOperand, x: Option<&Operand>, edge: Option<&Operand>) -> Result<Shape> {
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
    Shape::join(&[&[graph.num_dst], &node.or(per_edge).ok_or_else(nothing_to_send)?])
}

pub fn nothing_to_send() -> Error {
    error!(BadArgument, "there are neither node values nor edge values, so there is nothing to send")
}

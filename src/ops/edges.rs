//! The ops that give a value for each edge of a graph.

use super::args::{GraphInput, GraphOperand, Input, Operand, share_dtype};
use super::choices::EdgeOp;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Arg, Engine, Graph, Index, Normalize, Tensor};
use crate::ir::{Function, Pairing, Primitive};
use crate::number::Element;
use crate::pointwise::{Binary, Helper, Unary};
use crate::reduce::Reduce;
use crate::shape::Shape;

impl Engine {
    /// `out[e] = a[src[e]] op b[dst[e]]`, for floats. The rows of `a` and `b` have one shape.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let (graph, heights) = (engine.graph(&[0, 2], &[1, 0], 3)?, engine.upload(&[1f32, 3., 8.])?);
    /// let drops = engine.edge_apply(&graph, &heights, &heights, strew::EdgeOp::Sub)?;
    /// assert_eq!(pollster::block_on(drops.read::<f32>())?, [-2., 7.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn edge_apply<'a>(
        &self,
        graph: impl Into<GraphInput<'a>>,
        a: impl Into<Input<'a>>,
        b: impl Into<Input<'a>>,
        op: EdgeOp,
    ) -> Result<Tensor> {
        self.op("edgeApply", || {
            let graph = GraphOperand::new(self, graph.into(), "graph")?;
            let (mut a, mut b) = (Operand::new(self, a, "a")?, Operand::new(self, b, "b")?);
            share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
            let (dtype, row) = (a.float(self)?, a.rows(graph.num_src, "source node")?);
            b.expect_shape(&Shape::join(&[&[graph.num_dst], &row])?)?;
            let (pairing, row, depth) = match (op.function(), row.split_last()) {
                (Some(function), _) => (Pairing::Each(function.into()), &row[..], 1),
                (None, Some((&depth, rest))) => (Pairing::Dot, rest, depth),
                (None, None) => return Err(a.misshapen(format_args!("\"dot\" needs a feature axis to sum over"))),
            };
            let shape = Shape::join(&[&[graph.num_edges], row])?;
            self.check_size(&shape, dtype.widened())?;

            let graph = graph.load(self)?;
            let rows = |x: &Operand| Ok(x.widened(self)?.view(&[x.shape[0], shape.stride(0), depth]).into());
            let args = [rows(&a)?, rows(&b)?, graph.dst().into(), graph.src().into()];
            self.apply(Primitive::Pair(pairing), &args)?.with_shape(shape).converted(dtype)
        })
    }

    /// Divides edge weights `[E]` by a weighted degree. A degree of 0 gives 0.
    ///
    /// With [`Input::none`] the weights are float32 ones, and the result is remembered with the graph.
    pub fn edge_normalize<'a>(
        &self,
        graph: impl Into<GraphInput<'a>>,
        weights: impl Into<Input<'a>>,
        by: Normalize,
    ) -> Result<Tensor> {
        self.op("edgeNormalize", || {
            let graph = GraphOperand::new(self, graph.into(), "graph")?;
            let weights = Operand::optional(self, weights.into(), "weights".into())?;
            ensure!(
                by != Normalize::Symmetric || !graph.is_bipartite,
                BadArgument,
                "by is \"symmetric\", but the graph is bipartite"
            );
            let shape = Shape::new(&[graph.num_edges])?;
            let Some(weights) = weights else {
                let (graph, dtype) = (graph.load(self)?, DType::Float32);
                return graph
                    .normalized(by)
                    .get(|| normalize(&graph, self.filled(shape, dtype, Element::of(1.0, dtype))?, by));
            };
            let dtype = weights.float(self)?;
            weights.expect_shape(&shape)?;
            normalize(&graph.load(self)?, weights.widened(self)?, by)?.converted(dtype)
        })
    }
}

fn normalize(graph: &Graph, weights: Tensor, by: Normalize) -> Result<Tensor> {
    let (engine, dtype, edges) = (graph.engine(), weights.dtype, graph.num_edges());
    let ends = if by == Normalize::Src { graph.src() } else { graph.dst() };
    let summed = [weights.view(&[1, edges, 1]).into(), ends.into(), Arg::Absent, Arg::Absent];
    let degrees = engine.apply(Primitive::Reduce(Reduce::Sum.into()), &summed)?.view(&[ends.count(), 1, 1]);
    let divide = |values: Tensor, divisors: &Tensor, ends: &Index| {
        let args = [values.view(&[edges, 1, 1]).into(), divisors.into(), ends.into(), Arg::Absent];
        Ok(engine.apply(Primitive::Pair(Pairing::Each(Helper::DivOrZero.into())), &args)?.view(&[edges]))
    };
    if by != Normalize::Symmetric {
        return divide(weights, &degrees, ends);
    }
    // The root of 0 has no gradient. This choice changes no value, but keeps that NaN from the weights.
    let zero = Element::default();
    let is_zero = engine.formula(Binary::Eq, dtype, &[(&degrees).into(), zero.into()])?;
    let degrees = engine.formula(Function::Choice, dtype, &[zero.into(), degrees.into(), is_zero.into()])?;
    // By each root in turn: the product of two degrees could overflow or vanish.
    let roots = engine.formula(Unary::Sqrt, dtype, &[degrees.into()])?;
    divide(divide(weights, &roots, graph.dst())?, &roots, graph.src())
}

//! The ops that give a value for each edge of a graph.

use super::args::{GraphInput, GraphOperand, Input, Operand, share_dtype};
use super::casts::{narrowed, widened};
use super::choices::EdgeOp;
use crate::dtype::DType;
use crate::engine::{Engine, Graph, Normalize, Tensor};
use crate::ensure;
use crate::error::Result;
use crate::kernel::{self, Buffer, Grouped, PerEdge, Picked, Positions};
use crate::number::Element;
use crate::pointwise::{Helper, Unary};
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
            let (op, row) = match (op.function(), row.split_last()) {
                (Some(function), _) => (kernel::EdgeOp::Binary(function.into()), &row[..]),
                (None, Some((&depth, rest))) => (kernel::EdgeOp::Dot(depth), rest),
                (None, None) => return Err(a.misshapen(format_args!("\"dot\" needs a feature axis to sum over"))),
            };
            let shape = Shape::join(&[&[graph.num_edges], row])?;
            self.check_size(&shape, dtype.widened())?;

            let (graph, a, b) = (graph.load(self)?, widened(self, &a)?, widened(self, &b)?);
            let a = Picked { values: a.buffer(), at: Some(graph.src()) };
            let b = Picked { values: b.buffer(), at: Some(graph.dst()) };
            let (edges, graph) = (graph.num_edges(), Some((graph.sources(), graph.groups())));
            let job = PerEdge { dtype: dtype.widened(), op, edges, width: shape.stride(0), a, b, graph };
            narrowed(self, self.backend().per_edge(&job)?, shape, dtype)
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
                return graph.normalized(by).get(|| {
                    let ones = self.backend().fill(Element::of(1.0, dtype), 4, shape[0])?;
                    Ok(self.hold(normalize(&graph, &ones, dtype, by)?, shape, dtype))
                });
            };
            let dtype = weights.float(self)?;
            weights.expect_shape(&shape)?;
            let normalized = normalize(&graph.load(self)?, widened(self, &weights)?.buffer(), dtype.widened(), by)?;
            narrowed(self, normalized, shape, dtype)
        })
    }
}

fn normalize(graph: &Graph, weights: &Buffer, dtype: DType, by: Normalize) -> Result<Buffer> {
    let backend = graph.engine().backend();
    let graph = if by == Normalize::Src { graph.reversed()? } else { graph.clone() };
    let degrees = backend.reduce(&Grouped::rows(weights, dtype, Reduce::Sum.into(), graph.groups(), 1))?.values;
    let divide = |values: &Buffer, divisors: &Buffer, ends: &Positions| {
        let (a, b) = (Picked { values, at: None }, Picked { values: divisors, at: Some(ends) });
        backend.per_edge(&PerEdge {
            dtype,
            op: kernel::EdgeOp::Binary(Helper::DivOrZero.into()),
            edges: graph.num_edges(),
            width: 1,
            a,
            b,
            graph: None,
        })
    };
    if by != Normalize::Symmetric {
        return divide(weights, &degrees, graph.dst());
    }
    // By each root in turn: the product of two degrees could overflow or vanish.
    let roots = backend.unary(&degrees, dtype, Unary::Sqrt.into())?;
    divide(&divide(weights, &roots, graph.dst())?, &roots, graph.src())
}

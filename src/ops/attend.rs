//! Graph attention as one op: scores, their softmax, and the weighted sum.

use super::args::{GraphInput, GraphOperand, Input, Operand, share_dtype};
use super::dense::{Finish, check_float32};
use super::options::{AttendOptions, finite};
use crate::dtype::DType::Float32;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::{Primitive, Real};
use crate::shape::Shape;

impl Engine {
    /// Sums, for each node `v` and each head, `x[u]` over the edges from `u` to `v`, weighted by the softmax of their
    /// scores. The score of edge `e` is `source[u] + target[v] + edge[e]`, of which at least one term is given, and
    /// then a leaky ReLU if there is a `negative_slope`.
    ///
    /// It takes float32. `x` is `[N, H, C]` with scores `[·, H]`, or `[N, C]` with scores `[·]`. Scores that are not
    /// finite follow [`scatter_softmax`](Self::scatter_softmax), and a node with no edges gets 0 before the bias. No
    /// array of scores or of messages is made.
    ///
    /// ```
    /// use strew::{AttendOptions, Engine};
    ///
    /// let engine = Engine::cpu();
    /// let graph = engine.graph(&[0, 1], &[2, 2], 3)?;
    /// let x = engine.tensor(&[1f32, 3., 9.], &[3, 1])?;
    /// let out = engine.attend(&graph, &x, AttendOptions::default().source(&[5f32, 5., 0.]))?;
    /// assert_eq!(pollster::block_on(out.read::<f32>())?, [0., 0., 2.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn attend<'a>(
        &self,
        graph: impl Into<GraphInput<'a>>,
        x: impl Into<Input<'a>>,
        AttendOptions(mut options): AttendOptions<'a>,
    ) -> Result<Tensor> {
        self.op("attend", || {
            let (graph, mut x) = (GraphOperand::new(self, graph.into(), "graph")?, Operand::new(self, x, "x")?);
            let mut source = Operand::option(self, &mut options.source, "source")?;
            let mut target = Operand::option(self, &mut options.target, "target")?;
            let mut edge = Operand::option(self, &mut options.edge, "edge")?;
            let mut finish = Finish::new(self, &mut options)?;
            let negative_slope = options.negative_slope.map_or(Ok(1.0), |slope| {
                finite("negativeSlope", (slope.to_float() as f32).into()).map(|slope| slope as f32)
            })?;
            ensure!(
                source.is_some() || target.is_some() || edge.is_some(),
                BadArgument,
                "there are no scores; give at least one of the options source, target and edge"
            );
            share_dtype(&mut [Some(&mut x), source.as_mut(), target.as_mut(), edge.as_mut(), finish.bias.as_mut()])?;
            check_float32(&x)?;

            let row = x.rows(graph.num_src, "source node")?;
            let (heads, channels) = match *row {
                [channels] => (1, channels),
                [heads, channels] => (heads, channels),
                _ => return Err(x.misshapen(format_args!("must be [nodes, heads, channels] or [nodes, channels]"))),
            };
            let terms = [(source, graph.num_src), (target, graph.num_dst), (edge, graph.num_edges)];
            for (term, rows) in &terms {
                if let Some(term) = term {
                    term.expect_shape(&Shape::join(&[&[*rows], &row[..row.len() - 1]])?)?;
                }
            }
            finish.check(&x, &row)?;
            let shape = Shape::join(&[&[graph.num_dst], &row])?;
            self.check_size(&shape, Float32)?;

            let (graph, x) = (graph.load(self)?, x.load(self)?.view(&[graph.num_src, heads, channels]));
            let mut args = vec![x.into(), graph.dst().into(), graph.src().into()];
            for (term, rows) in &terms {
                args.push(Operand::load_optional(self, term.as_ref())?.map(|term| term.view(&[*rows, heads])).into());
            }
            args.push(finish.load(self)?.into());
            let attend = Primitive::Attend { slope: Real(negative_slope.into()), activation: finish.activation };
            Ok(self.apply(attend, &args)?.with_shape(shape))
        })
    }
}

//! A graph argument: a `Graph`, or lists of edges whose sizes are known at once and whose ends are checked by `load`.

use super::{IndexOperand, Input, Operand};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Graph};
use crate::ops::choices::Bounds;
use crate::plan::{self, Axis, Layout};
use crate::shape::Shape;

/// How many nodes a graph has. A number converts to `Shared`, and a pair of numbers to `Bipartite`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Nodes {
    /// One set of nodes, at which edges both start and end.
    Shared(usize),
    /// Source nodes, and other nodes that are the destinations. They are two sets even if they are as many.
    Bipartite(usize, usize),
}

impl From<usize> for Nodes {
    fn from(nodes: usize) -> Self {
        Self::Shared(nodes)
    }
}

impl From<(usize, usize)> for Nodes {
    fn from((sources, destinations): (usize, usize)) -> Self {
        Self::Bipartite(sources, destinations)
    }
}

/// A graph that an op reads: a [`Graph`], or lists of its edges, on the host or in tensors.
///
/// Lists are checked and sorted again by each op. To use them more than once, make a `Graph` with
/// [`Engine::upload_graph`]. Nothing is read back from tensors.
///
/// A *padding* edge keeps its number, so that per-edge arrays keep their length, but it sends nothing and counts in no
/// degree. Its per-edge inputs may hold anything, and its per-edge results are 0.
#[derive(Clone, Debug)]
pub struct GraphInput<'a> {
    given: Given<'a>,
    bounds: Bounds,
}

#[derive(Clone, Debug)]
enum Given<'a> {
    Graph(Graph),
    Pair(Input<'a>, Input<'a>, Nodes),
    Stacked(Input<'a>, Nodes),
    Neighbors(Input<'a>, Nodes),
}

impl<'a> GraphInput<'a> {
    /// The directed edges `src[e] → dst[e]`.
    pub fn new(src: impl Into<Input<'a>>, dst: impl Into<Input<'a>>, nodes: impl Into<Nodes>) -> Self {
        Self::of(Given::Pair(src.into(), dst.into(), nodes.into()))
    }

    /// The edges as PyG has them: an index `[2, E]` of sources and then destinations.
    pub fn edge_index(edge_index: impl Into<Input<'a>>, nodes: impl Into<Nodes>) -> Self {
        Self::of(Given::Stacked(edge_index.into(), nodes.into()))
    }

    /// A table `[destinations, k]` of nearest neighbours. Edge `v * k + j` runs from `neighbors[v][j]` to `v`, and an
    /// entry of -1 makes it padding.
    pub fn neighbors(neighbors: impl Into<Input<'a>>, nodes: impl Into<Nodes>) -> Self {
        Self::of(Given::Neighbors(neighbors.into(), nodes.into()))
    }

    /// With [`Bounds::Skip`], an edge with an end out of range is padding. By default it is an error.
    #[must_use]
    pub fn bounds(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    fn of(given: Given<'a>) -> Self {
        Self { given, bounds: Bounds::Error }
    }
}

impl From<&Graph> for GraphInput<'_> {
    fn from(graph: &Graph) -> Self {
        Self::of(Given::Graph(graph.clone()))
    }
}

enum Ends<'a> {
    Graph(Graph),
    Pair(Box<[IndexOperand<'a>; 2]>),
    /// [2, E]
    Stacked(Box<IndexOperand<'a>>),
    /// [destinations, k]
    Neighbors(Box<IndexOperand<'a>>),
}

pub(crate) struct GraphOperand<'a> {
    pub num_src: usize,
    pub num_dst: usize,
    pub num_edges: usize,
    pub is_bipartite: bool,
    ends: Ends<'a>,
    bounds: plan::Bounds,
}

impl<'a> GraphOperand<'a> {
    pub fn new(engine: &Engine, GraphInput { given, bounds }: GraphInput<'a>, name: &str) -> Result<Self> {
        ensure!(bounds != Bounds::Wrap, BadArgument, "{name}.bounds is \"wrap\", but must be \"error\" or \"skip\"");
        let index = |input, key: &str| IndexOperand::of(Operand::named(engine, input, format!("{name}.{key}").into())?);
        let (nodes, num_edges, ends) = match given {
            Given::Graph(graph) => {
                engine.check_owns(graph.engine(), name)?;
                (graph.nodes(), graph.num_edges(), Ends::Graph(graph))
            }
            Given::Pair(src, dst, nodes) => {
                let (src, dst) = (index(src, "src")?, index(dst, "dst")?);
                let count = src.length()?;
                dst.expect_shape(&src.shape)?;
                (nodes, count, Ends::Pair(Box::new([src, dst])))
            }
            Given::Stacked(stacked, nodes) => {
                let stacked = index(stacked, "edgeIndex")?;
                let [2, count] = *stacked.shape else {
                    return Err(stacked.misshapen(format_args!("must have shape [2, edges]")));
                };
                (nodes, count, Ends::Stacked(Box::new(stacked)))
            }
            Given::Neighbors(table, nodes) => {
                let (table, Nodes::Shared(rows) | Nodes::Bipartite(_, rows)) = (index(table, "neighbors")?, nodes);
                if table.shape.len() != 2 || table.shape[0] != rows {
                    return Err(table.misshapen(format_args!("must have shape [{rows}, k]")));
                }
                (nodes, table.shape.count(), Ends::Neighbors(Box::new(table)))
            }
        };
        let (num_src, num_dst, is_bipartite) = match nodes {
            Nodes::Shared(nodes) => (nodes, nodes, false),
            Nodes::Bipartite(sources, destinations) => (sources, destinations, true),
        };
        Shape::new(&[num_src.max(num_dst)])?;
        Ok(Self { num_src, num_dst, num_edges, is_bipartite, ends, bounds: bounds.rule() })
    }

    pub fn load(&self, engine: &Engine) -> Result<Graph> {
        let plain = || [self.num_src, self.num_dst].map(|nodes| Layout::plain(self.num_edges, nodes, self.bounds));
        let halves;
        let ([src, dst], layouts) = match &self.ends {
            Ends::Graph(graph) => return Ok(graph.clone()),
            Ends::Pair(pair) => (pair.each_ref(), plain()),
            Ends::Stacked(stacked) => {
                halves = [stacked.half(engine, 0)?, stacked.half(engine, 1)?];
                (halves.each_ref(), plain())
            }
            Ends::Neighbors(table) => {
                let mut layouts = plain();
                if self.bounds == plan::Bounds::Error {
                    layouts[0].bounds = plan::Bounds::SkipMinusOne;
                }
                // An edge's destination is its row in the table, whatever the entry is.
                layouts[1].coordinates.clear();
                layouts[1].walk =
                    vec![Axis { size: self.num_dst, stride: 1 }, Axis { size: table.shape[1], stride: 0 }];
                ([&**table; 2], layouts)
            }
        };
        if src.tensor().is_none() && dst.tensor().is_none() {
            return Graph::of_checked(
                engine,
                [src.checked(&layouts[0])?, dst.checked(&layouts[1])?],
                self.is_bipartite,
            );
        }
        let [from, to] = layouts;
        Graph::of_indices(engine, [&src.resolve(engine, from)?, &dst.resolve(engine, to)?], self.is_bipartite)
    }
}

impl Graph {
    fn nodes(&self) -> Nodes {
        if self.is_bipartite() { (self.num_src(), self.num_dst()).into() } else { self.num_dst().into() }
    }
}

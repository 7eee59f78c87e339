//! A graph argument: a `Graph`, or lists of edges whose sizes are known at once and whose ends are checked by `load`.

use super::{Index, Input, Operand};
use crate::block::Block;
use crate::engine::{Engine, Graph};
use crate::error::Result;
use crate::plan::{self, Bounds, Checked, Layout};
use crate::shape::Shape;
use std::rc::Rc;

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

/// A graph that an op reads: a [`Graph`], or its edges on the host.
///
/// Edges on the host are checked and sorted again by each op. To use them more than once, make a `Graph` with
/// [`Engine::upload_graph`].
#[derive(Clone, Debug)]
pub struct GraphInput<'a>(Given<'a>);

#[derive(Clone, Debug)]
enum Given<'a> {
    Graph(Graph),
    Pair(Input<'a>, Input<'a>, Nodes),
    Stacked(Input<'a>, Nodes),
}

impl<'a> GraphInput<'a> {
    /// The directed edges `src[e] → dst[e]`.
    pub fn new(src: impl Into<Input<'a>>, dst: impl Into<Input<'a>>, nodes: impl Into<Nodes>) -> Self {
        Self(Given::Pair(src.into(), dst.into(), nodes.into()))
    }

    /// The edges as PyG has them: an index `[2, E]` of sources and then destinations.
    pub fn edge_index(edge_index: impl Into<Input<'a>>, nodes: impl Into<Nodes>) -> Self {
        Self(Given::Stacked(edge_index.into(), nodes.into()))
    }
}

impl From<&Graph> for GraphInput<'_> {
    fn from(graph: &Graph) -> Self {
        Self(Given::Graph(graph.clone()))
    }
}

enum Ends<'a> {
    Graph(Graph),
    Pair(Box<[Index<'a>; 2]>),
    /// [2, E]
    Stacked(Box<Index<'a>>),
}

pub(crate) struct GraphOperand<'a> {
    pub num_src: usize,
    pub num_dst: usize,
    pub num_edges: usize,
    pub is_bipartite: bool,
    ends: Ends<'a>,
}

impl<'a> GraphOperand<'a> {
    pub fn new(engine: &Engine, GraphInput(given): GraphInput<'a>, name: &str) -> Result<Self> {
        let index = |input, key: &str| Index::of(Operand::named(engine, input, format!("{name}.{key}").into())?);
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
        };
        let (num_src, num_dst, is_bipartite) = match nodes {
            Nodes::Shared(nodes) => (nodes, nodes, false),
            Nodes::Bipartite(sources, destinations) => (sources, destinations, true),
        };
        Shape::new(&[num_src.max(num_dst)])?;
        Ok(Self { num_src, num_dst, num_edges, is_bipartite, ends })
    }

    pub fn load(&self, engine: &Engine) -> Result<Graph> {
        match &self.ends {
            Ends::Graph(graph) => Ok(graph.clone()),
            _ => Graph::new(engine, self.ends()?, self.is_bipartite),
        }
    }

    /// The sources and the destinations, checked.
    pub fn ends(&self) -> Result<[Checked; 2]> {
        let check = |block: Rc<Block>, index: &Index, end: usize, name: &str| {
            let layout = Layout::plain(self.num_edges, [self.num_src, self.num_dst][end], Bounds::Error);
            plan::resolve(&block, index.dtype(), &layout, &name.into())
        };
        Ok(match &self.ends {
            Ends::Graph(graph) => graph.checked_ends().clone(),
            Ends::Pair(pair) => {
                let end = |end: usize| check(pair[end].block()?, &pair[end], end, &pair[end].name);
                [end(0)?, end(1)?]
            }
            Ends::Stacked(index) => {
                let both = index.block()?;
                let row = |end: usize| {
                    Block::copy_of(&both.items()[end * (both.size() / 2)..][..both.size() / 2]).map(Rc::new)
                };
                let end = |end: usize| check(row(end)?, index, end, &format!("{}[{end}]", index.name));
                [end(0)?, end(1)?]
            }
        })
    }
}

impl Graph {
    fn nodes(&self) -> Nodes {
        if self.is_bipartite() { (self.num_src(), self.num_dst()).into() } else { self.num_dst().into() }
    }
}

//! A graph argument: a `Graph`, or a spec whose sizes are known at once and whose edges are checked by `load`.

use super::{Index, Input, Value};
use crate::block::Block;
use crate::engine::{Engine, Graph};
use crate::error::Result;
use crate::plan::{self, Bounds, Checked, Layout};
use crate::{ensure, error};
use std::rc::Rc;

enum Edges {
    Graph(Graph),
    Pair(Box<[Index; 2]>),
    /// [2, E]
    Stacked(Box<Index>),
}

pub struct GraphInput {
    pub num_src: usize,
    pub num_dst: usize,
    pub num_edges: usize,
    pub is_bipartite: bool,
    edges: Edges,
}

impl GraphInput {
    pub fn new(value: &Value, name: &str) -> Result<Self> {
        let spec = match value {
            Value::Graph(graph) => {
                let (num_src, num_dst, num_edges) = (graph.num_src(), graph.num_dst(), graph.num_edges());
                return Ok(Self {
                    num_src,
                    num_dst,
                    num_edges,
                    is_bipartite: graph.is_bipartite,
                    edges: Edges::Graph(graph.clone()),
                });
            }
            Value::Object(spec) => spec,
            other => return Err(other.unexpected(name, "a Graph or {src, dst, numNodes}")),
        };
        let part = |key: &str| format!("{name}.{key}");
        let index = |value: &Value, key: &str| Index::of(Input::named(value, part(key))?);

        let (nodes, sources, destinations) = (spec.field("numNodes"), spec.field("numSrc"), spec.field("numDst"));
        let is_bipartite = !(sources.is_absent() && destinations.is_absent());
        ensure!(nodes.is_absent() == is_bipartite, BadArgument, "{name} needs either numNodes, or numSrc and numDst");
        let num_src = if is_bipartite { sources.size(&part("numSrc")) } else { nodes.size(&part("numNodes")) }?;
        let num_dst = if is_bipartite { destinations.size(&part("numDst"))? } else { num_src };

        let (src, dst, stacked) = (spec.field("src"), spec.field("dst"), spec.field("edgeIndex"));
        let (num_edges, edges) = match (src.is_absent() && dst.is_absent(), stacked.is_absent()) {
            (false, true) => {
                let (src, dst) = (index(&src, "src")?, index(&dst, "dst")?);
                let count = src.length()?;
                dst.expect_shape(&src.shape)?;
                (count, Edges::Pair(Box::new([src, dst])))
            }
            (true, false) => {
                let stacked = index(&stacked, "edgeIndex")?;
                let [2, count] = *stacked.shape else {
                    return Err(stacked.misshapen(format_args!("must have shape [2, edges]")));
                };
                (count, Edges::Stacked(Box::new(stacked)))
            }
            _ => return Err(error!(BadArgument, "{name} needs either src and dst, or edgeIndex")),
        };
        Ok(Self { num_src, num_dst, num_edges, is_bipartite, edges })
    }

    pub fn load(&self, engine: &Engine) -> Result<Graph> {
        match &self.edges {
            Edges::Graph(graph) => Ok(graph.clone()),
            _ => Graph::new(engine.backend(), self.ends()?, self.is_bipartite),
        }
    }

    /// The sources and the destinations, checked.
    pub fn ends(&self) -> Result<[Checked; 2]> {
        let check = |block: Rc<Block>, index: &Index, end: usize, name: &str| {
            let layout = Layout::plain(self.num_edges, [self.num_src, self.num_dst][end], Bounds::Error);
            plan::resolve(&block, index.dtype(), &layout, &name.into())
        };
        Ok(match &self.edges {
            Edges::Graph(graph) => graph.ends.clone(),
            Edges::Pair(pair) => {
                let end = |end: usize| check(pair[end].block()?, &pair[end], end, &pair[end].name);
                [end(0)?, end(1)?]
            }
            Edges::Stacked(index) => {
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

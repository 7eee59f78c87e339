//! A checked graph, and the graphs and weights that are derived from it and freed with it.
//!
//! Edges always come from the host, and a copy stays there, so that a derived graph's size is known at once.

use super::{Engine, Merged, Tensor};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Groups, Lazy, Positions, Sources};
use crate::named::Named;
use crate::plan::{self, Bounds, Checked, Layout};
use crate::shape::Shape;
use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};

named! {
    /// What [`Engine::edge_normalize`] divides the weight of an edge from `u` to `v` by.
    #[non_exhaustive]
    pub enum Normalize {
        /// The sum of the weights that arrive at `v`.
        Dst = "dst",
        /// The sum of the weights that leave `u`, as PageRank does.
        Src = "src",
        /// The root of the product of the sums that arrive at `u` and at `v`, as GCN does. Not for a bipartite graph.
        Symmetric = "symmetric",
    }
}

/// Directed edges that have been checked, held by an [`Engine`] and usable only there.
///
/// The edges are sorted when an op first needs that, and only once. Per-edge inputs and results are always in the
/// order that the edges were given. A clone shares everything.
#[derive(Clone)]
pub struct Graph(Rc<Structure>);

struct Structure {
    engine: Engine,
    /// Sources, then destinations.
    ends: [Checked; 2],
    sources: Sources,
    /// The edges by destination.
    groups: Groups,
    is_bipartite: bool,
    /// The graph that this is the reverse of, which owns it.
    original: Weak<Structure>,
    derived: Derived,
}

#[derive(Default)]
struct Derived {
    reversed: Lazy<Graph>,
    looped: Lazy<Looped>,
    /// Unweighted normalisations, in the order of `Normalize`.
    normalized: [Lazy<Tensor>; Normalize::ALL.len()],
    /// The latest list of relations that began with this graph.
    merged: RefCell<Option<Rc<Merged>>>,
}

/// A graph's form with one loop on each node.
#[derive(Clone)]
struct Looped {
    /// `None` if the graph has that form already. It then stands for itself, so no chain of copies builds up.
    graph: Option<Graph>,
    edge_map: Tensor,
}

/// `Lazy` asks a value for one buffer, to see whether the work behind it has failed. So this gives any that has.
impl AsRef<Buffer> for Looped {
    fn as_ref(&self) -> &Buffer {
        self.graph.iter().map(Graph::as_ref).find(|buffer| buffer.has_failed()).unwrap_or(self.edge_map.buffer())
    }
}

impl AsRef<Buffer> for Graph {
    fn as_ref(&self) -> &Buffer {
        let [src, dst] = [self.src().buffer(), self.dst().buffer()];
        if src.has_failed() { src } else { dst }
    }
}

impl Graph {
    /// The number of nodes at which edges may start.
    pub fn num_src(&self) -> usize {
        self.0.ends[0].limit()
    }

    /// The number of nodes at which edges may end.
    pub fn num_dst(&self) -> usize {
        self.0.ends[1].limit()
    }

    /// The number of edges.
    pub fn num_edges(&self) -> usize {
        self.groups().elements()
    }

    /// Whether sources and destinations are two sets of nodes. That is as the graph was made, whatever their sizes.
    pub fn is_bipartite(&self) -> bool {
        self.0.is_bipartite
    }

    /// The engine that holds it.
    pub fn engine(&self) -> &Engine {
        &self.0.engine
    }

    pub(crate) fn new(engine: &Engine, ends: [Checked; 2], is_bipartite: bool) -> Result<Self> {
        let positions = [Positions::of(engine.backend(), &ends[0])?, Positions::of(engine.backend(), &ends[1])?];
        Ok(Self::assemble(engine, ends, positions, is_bipartite, Weak::new()))
    }

    /// From u32 node numbers.
    pub(super) fn of_blocks(
        engine: &Engine,
        [src, dst]: [Block; 2],
        nodes: [usize; 2],
        is_bipartite: bool,
    ) -> Result<Self> {
        let check = |block: Block, nodes: usize| {
            let layout = Layout::plain(block.size() / 4, nodes, Bounds::Error);
            plan::resolve(&Rc::new(block), DType::Uint32, &layout, &"".into())
        };
        Self::new(engine, [check(src, nodes[0])?, check(dst, nodes[1])?], is_bipartite)
    }

    fn assemble(
        engine: &Engine,
        ends: [Checked; 2],
        [src, dst]: [Positions; 2],
        is_bipartite: bool,
        original: Weak<Structure>,
    ) -> Self {
        let (groups, sources, derived) = (Groups::by_keys(dst), Sources::new(src), Derived::default());
        engine.backend().study(&groups, ends[1].block().items());
        Self(Rc::new(Structure { engine: engine.clone(), ends, sources, groups, is_bipartite, original, derived }))
    }

    pub(crate) fn groups(&self) -> &Groups {
        &self.0.groups
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub(crate) fn src(&self) -> &Positions {
        self.sources().rows()
    }

    pub(crate) fn dst(&self) -> &Positions {
        self.groups().positions()
    }

    pub(crate) fn checked_ends(&self) -> &[Checked; 2] {
        &self.0.ends
    }

    pub(super) fn host_ends(&self) -> [&[u32]; 2] {
        [self.0.ends[0].block().items(), self.0.ends[1].block().items()]
    }

    pub(crate) fn normalized(&self, by: Normalize) -> &Lazy<Tensor> {
        &self.0.derived.normalized[by as usize]
    }

    pub(super) fn merged(&self) -> &RefCell<Option<Rc<Merged>>> {
        &self.0.derived.merged
    }

    /// How many edges end at each node.
    pub(crate) fn count_arrivals(&self) -> Result<Tensor> {
        let mut block = Block::zeroed(self.num_dst(), 4)?;
        let degrees = block.items_mut::<u32>();
        self.host_ends()[1].iter().for_each(|&node| degrees[node as usize] += 1);
        int32_tensor(self.engine(), block)
    }

    pub(crate) fn reversed(&self) -> Result<Self> {
        if let Some(original) = self.0.original.upgrade() {
            return Ok(Self(original));
        }
        self.0.derived.reversed.get(|| {
            let ends = [self.0.ends[1].clone(), self.0.ends[0].clone()];
            let positions = [self.dst().clone(), self.src().clone()];
            Ok(Self::assemble(self.engine(), ends, positions, self.is_bipartite(), Rc::downgrade(&self.0)))
        })
    }

    /// The graph with exactly one loop on each node, and each new edge's old number.
    pub(crate) fn looped(&self) -> Result<(Self, Tensor)> {
        let Looped { graph, edge_map } = self.0.derived.looped.get(|| self.add_loops())?;
        Ok((graph.unwrap_or_else(|| self.clone()), edge_map))
    }

    /// Lists the edges that are not loops, in order, and then a loop for each node.
    fn add_loops(&self) -> Result<Looped> {
        let ([src, dst], nodes) = (self.host_ends(), self.num_dst());
        let kept = src.iter().zip(dst).filter(|(from, to)| from != to).count();
        let mut blocks = [Block::new(kept + nodes, 4)?, Block::new(kept + nodes, 4)?, Block::new(kept + nodes, 4)?];
        let [new_src, new_dst, map] = blocks.each_mut().map(Block::items_mut::<u32>);
        for node in 0..nodes {
            (new_src[kept + node], new_dst[kept + node], map[kept + node]) = (node as u32, node as u32, u32::MAX);
        }
        let mut next = 0;
        for (edge, (&from, &to)) in (0..).zip(src.iter().zip(dst)) {
            if from == to {
                map[kept + to as usize] = edge;
            } else {
                (new_src[next], new_dst[next], map[next]) = (from, to, edge);
                next += 1;
            }
        }
        let has_changed = new_src != src || new_dst != dst;
        let [new_src, new_dst, map] = blocks;
        let graph = has_changed.then(|| Self::of_blocks(self.engine(), [new_src, new_dst], [nodes; 2], false));
        Ok(Looped { graph: graph.transpose()?, edge_map: int32_tensor(self.engine(), map)? })
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Graph({} edges from {} nodes to {})", self.num_edges(), self.num_src(), self.num_dst())
    }
}

fn int32_tensor(engine: &Engine, block: Block) -> Result<Tensor> {
    let shape = Shape::new(&[block.size() / 4])?;
    Ok(engine.hold(engine.backend().adopt(&Rc::new(block))?, shape, DType::Int32))
}

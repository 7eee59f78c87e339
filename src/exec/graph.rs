//! A checked graph, and the graphs and weights that are derived from it and freed with it.
//!
//! A graph that came from the host keeps a copy of its edges there, so that its loops can be counted at once. One that
//! was made of tensors has them on the engine alone.
//!
//! Both ends of a padding edge are skipped positions. So it sorts after the last node's edges, where no kernel reads.

use super::loops::Looped;
use super::{Engine, Index, Merged, Padding, Tensor};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Groups, Lazy, Positions};
use crate::named::Named;
use crate::plan::{self, Bounds, Checked, Label, Labelling, Layout};
use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

/// What [`Engine::edge_normalize`] divides the weight of an edge from `u` to `v` by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum Normalize {
    /// The sum of the weights that arrive at `v`.
    Dst,
    /// The sum of the weights that leave `u`, as PageRank does.
    Src,
    /// The root of the product of the sums that arrive at `u` and at `v`, as GCN does. Not for a bipartite graph.
    Symmetric,
}

spelled!(Normalize);

/// Directed edges that have been checked, held by an [`Engine`] and usable only there.
///
/// The edges are sorted when an op first needs that, and only once. Per-edge inputs and results are always in the
/// order that the edges were given. A clone shares everything.
#[derive(Clone)]
pub struct Graph(Rc<Structure>);

struct Structure {
    engine: Engine,
    /// Sources, then destinations. A graph made of tensors has none.
    on_host: Option<[Checked; 2]>,
    src: Index,
    dst: Index,
    is_bipartite: bool,
    /// The graph that this is the reverse of, which owns it.
    original: Weak<Structure>,
    derived: Derived,
}

#[derive(Default)]
struct Derived {
    reversed: Lazy<Graph>,
    /// The sources and the destinations, as callers get them.
    edges: [Lazy<Tensor>; 2],
    looped: Lazy<Looped>,
    /// Unweighted normalisations, in the order of `Normalize`.
    normalized: [Lazy<Tensor>; Normalize::ALL.len()],
    /// The latest list of relations that began with this graph.
    merged: RefCell<Option<Rc<Merged>>>,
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
        self.src().count()
    }

    /// The number of nodes at which edges may end.
    pub fn num_dst(&self) -> usize {
        self.dst().count()
    }

    /// The number of edges, padding included.
    pub fn num_edges(&self) -> usize {
        self.dst().elements()
    }

    /// Whether sources and destinations are two sets of nodes. That is as the graph was made, whatever their sizes.
    pub fn is_bipartite(&self) -> bool {
        self.0.is_bipartite
    }

    /// The engine that holds it.
    pub fn engine(&self) -> &Engine {
        &self.0.engine
    }

    /// From ends that the host has checked. An edge is padding if either of its ends is skipped.
    pub(crate) fn of_checked(engine: &Engine, ends: [Checked; 2], is_bipartite: bool) -> Result<Self> {
        if !(ends[0].skips() || ends[1].skips()) {
            return Self::upload(engine, ends, is_bipartite);
        }
        let (lists, nodes) = (ends.each_ref().map(|end| end.block().items()), ends.each_ref().map(Checked::limit));
        let label = |label: Label| plan::label_edges(lists, nodes, label.into());
        Self::of_blocks(engine, [label(Label::Src)?, label(Label::Dst)?], nodes, is_bipartite)
    }

    /// As `of_checked`, for ends that are on the engine. If a GPU finds a bad entry in either, both fail.
    pub(crate) fn of_indices(engine: &Engine, ends: [&Index; 2], is_bipartite: bool) -> Result<Self> {
        let label = |label: Label| engine.backend().label_edges(ends.map(Index::positions), label.into());
        let (labels, is_padded) = ([label(Label::Src)?, label(Label::Dst)?], ends.into_iter().any(Index::skips));
        Self::of_labels(engine, labels, ends.map(Index::count), is_bipartite, is_padded)
    }

    /// From int32 node numbers on the host. Both ends of a padding edge are out of range.
    pub(super) fn of_blocks(engine: &Engine, ends: [Block; 2], nodes: [usize; 2], is_bipartite: bool) -> Result<Self> {
        let check = |block: Block, nodes: usize| {
            let layout = Layout::plain(block.size() / 4, nodes, Bounds::Skip);
            plan::resolve(&Rc::new(block), DType::Int32, &layout, &"".into())
        };
        let [src, dst] = ends;
        Self::upload(engine, [check(src, nodes[0])?, check(dst, nodes[1])?], is_bipartite)
    }

    /// As `of_blocks`, from numbers on the engine. Unless `is_padded`, they are all in range.
    pub(super) fn of_labels(
        engine: &Engine,
        ends: [Buffer; 2],
        nodes: [usize; 2],
        is_bipartite: bool,
        is_padded: bool,
    ) -> Result<Self> {
        let index = |side: usize| {
            let keys = engine.skipping(&ends[side], nodes[side])?.buffer().clone();
            // SAFETY: each key is in range or skipped, and the caller knows whether any is skipped.
            Ok(Index::new(Groups::by_keys(unsafe { Positions::new(keys, nodes[side], is_padded) }), None))
        };
        Self::assemble(engine, None, [index(0)?, index(1)?], is_bipartite, Weak::new())
    }

    fn upload(engine: &Engine, ends: [Checked; 2], is_bipartite: bool) -> Result<Self> {
        let index =
            |end: &Checked| Ok(Index::new(Groups::by_keys(Positions::of(engine.backend(), end)?), Some(end.clone())));
        let indices = [index(&ends[0])?, index(&ends[1])?];
        Self::assemble(engine, Some(ends), indices, is_bipartite, Weak::new())
    }

    fn assemble(
        engine: &Engine,
        on_host: Option<[Checked; 2]>,
        [mut src, mut dst]: [Index; 2],
        is_bipartite: bool,
        original: Weak<Structure>,
    ) -> Result<Self> {
        src.grouping.skips_like.set(dst.grouping.skips_like.get());
        if dst.skips() && dst.padding.is_none() {
            dst.padding = Padding::new(&dst.list(engine)?, dst.count() as i32, true);
            src.padding = dst.padding.clone();
        }
        let (engine, derived) = (engine.clone(), Derived::default());
        Ok(Self(Rc::new(Structure { engine, on_host, src, dst, is_bipartite, original, derived })))
    }

    /// The edges by destination.
    pub(super) fn groups(&self) -> &Groups {
        self.dst().groups(self.engine())
    }

    pub(crate) fn src(&self) -> &Index {
        &self.0.src
    }

    pub(crate) fn dst(&self) -> &Index {
        &self.0.dst
    }

    /// The int32 source (0) or destination (1) of each edge, with -1 for padding. As an index it needs no check, and shares
    /// the graph's sort.
    pub(crate) fn ends(&self, side: usize) -> Result<Tensor> {
        self.0.derived.edges[side].get(|| {
            let (index, label) = [(self.src(), Label::Src), (self.dst(), Label::Dst)][side];
            let list = if index.skips() { self.labels(label.into())? } else { index.buffer().clone() };
            let mut ends = self.engine().hold_int32(list)?;
            ends.padding = index.padding.clone();
            ends.storage.learned.ends.get_or_init(|| index.grouping.clone());
            Ok(ends)
        })
    }

    pub(super) fn host_ends(&self) -> Option<[&[u32]; 2]> {
        self.0.on_host.as_ref().map(|ends| ends.each_ref().map(|end| end.block().items()))
    }

    /// An int32 for each edge, with -1 for padding.
    pub(super) fn labels(&self, rule: Labelling) -> Result<Buffer> {
        self.engine().backend().label_edges([self.src().positions(), self.dst().positions()], rule)
    }

    pub(crate) fn normalized(&self, by: Normalize) -> &Lazy<Tensor> {
        &self.0.derived.normalized[by as usize]
    }

    pub(super) fn merged(&self) -> &RefCell<Option<Rc<Merged>>> {
        &self.0.derived.merged
    }

    pub(crate) fn reversed(&self) -> Result<Self> {
        if let Some(original) = self.0.original.upgrade() {
            return Ok(Self(original));
        }
        self.0.derived.reversed.get(|| {
            let ends = self.0.on_host.clone().map(|[src, dst]| [dst, src]);
            let indices = [self.dst().clone(), self.src().clone()];
            Self::assemble(self.engine(), ends, indices, self.is_bipartite(), Rc::downgrade(&self.0))
        })
    }

    /// The graph with exactly one loop on each node, and each new edge's old number.
    pub(crate) fn looped(&self) -> Result<(Self, Tensor)> {
        let Looped { graph, edge_map } = self.0.derived.looped.get(|| Looped::of(self))?;
        Ok((graph.unwrap_or_else(|| self.clone()), edge_map))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Graph({} edges from {} nodes to {})", self.num_edges(), self.num_src(), self.num_dst())
    }
}

//! A checked graph, and the graphs and weights that are derived from it and freed with it.
//!
//! Edges always come from the host, and a copy stays in wasm memory, so that a derived graph's size is known at once.

use super::{Merged, Tensor};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Buffer, Groups, Lazy, Positions, Sources};
use crate::plan::{self, Bounds, Checked, Layout};
use crate::shape::Shape;
use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

named! {
    pub enum Normalize {
        Dst = "dst",
        Src = "src",
        Symmetric = "symmetric",
    }
}

#[derive(Clone)]
pub struct Graph(Rc<Edges>);

pub struct Edges {
    /// Sources, then destinations.
    pub ends: [Checked; 2],
    pub sources: Sources,
    /// The edges by destination.
    pub groups: Groups,
    pub is_bipartite: bool,
    /// The graph that this is the reverse of, which owns it.
    original: Weak<Edges>,
    reversed: Lazy<Graph>,
    looped: Lazy<Graph>,
    loop_map: Lazy<Tensor>,
    /// Whether `with_self_loops` found nothing to change. It then gives this graph, so no chain of copies builds up.
    is_looped: Cell<bool>,
    /// Unweighted normalisations, in the order of `Normalize`.
    pub normalized: [Lazy<Tensor>; 3],
    /// The latest list of relations that began with this graph.
    pub(super) merged: RefCell<Option<Rc<Merged>>>,
}

impl Deref for Graph {
    type Target = Edges;

    fn deref(&self) -> &Edges {
        &self.0
    }
}

impl AsRef<Buffer> for Graph {
    fn as_ref(&self) -> &Buffer {
        let [src, dst] = [self.src().buffer(), self.dst().buffer()];
        if src.has_failed() { src } else { dst }
    }
}

impl Graph {
    pub fn new(backend: &dyn Backend, ends: [Checked; 2], is_bipartite: bool) -> Result<Self> {
        let positions = [Positions::of(backend, &ends[0])?, Positions::of(backend, &ends[1])?];
        Ok(Self::assemble(backend, ends, positions, is_bipartite, Weak::new()))
    }

    /// From u32 node numbers.
    pub(super) fn of_blocks(
        backend: &dyn Backend,
        [src, dst]: [Block; 2],
        nodes: [usize; 2],
        is_bipartite: bool,
    ) -> Result<Self> {
        let check = |block: Block, nodes: usize| {
            let layout = Layout::plain(block.size() / 4, nodes, Bounds::Error);
            plan::resolve(&Rc::new(block), DType::Uint32, &layout, &"".into())
        };
        Self::new(backend, [check(src, nodes[0])?, check(dst, nodes[1])?], is_bipartite)
    }

    fn assemble(
        backend: &dyn Backend,
        ends: [Checked; 2],
        [src, dst]: [Positions; 2],
        is_bipartite: bool,
        original: Weak<Edges>,
    ) -> Self {
        let groups = Groups::by_keys(dst);
        backend.study(&groups, ends[1].block().items());
        let (reversed, looped, loop_map, is_looped, normalized, merged) = Default::default();
        let sources = Sources::new(src);
        Self(Rc::new(Edges {
            ends,
            sources,
            groups,
            is_bipartite,
            original,
            reversed,
            looped,
            loop_map,
            is_looped,
            normalized,
            merged,
        }))
    }

    pub fn num_src(&self) -> usize {
        self.ends[0].limit()
    }

    pub fn num_dst(&self) -> usize {
        self.ends[1].limit()
    }

    pub fn num_edges(&self) -> usize {
        self.groups.elements()
    }

    pub fn src(&self) -> &Positions {
        self.sources.rows()
    }

    pub fn dst(&self) -> &Positions {
        self.groups.positions()
    }

    pub(super) fn host_ends(&self) -> [&[u32]; 2] {
        [self.ends[0].block().items(), self.ends[1].block().items()]
    }

    pub fn in_degree(&self, backend: &dyn Backend) -> Result<Tensor> {
        let mut block = Block::zeroed(self.num_dst(), 4)?;
        let degrees = block.items_mut::<u32>();
        self.host_ends()[1].iter().for_each(|&node| degrees[node as usize] += 1);
        int32_tensor(backend, block)
    }

    pub fn reverse(&self, backend: &dyn Backend) -> Result<Self> {
        if let Some(original) = self.original.upgrade() {
            return Ok(Self(original));
        }
        self.reversed.get(|| {
            let (ends, positions) =
                ([self.ends[1].clone(), self.ends[0].clone()], [self.dst().clone(), self.src().clone()]);
            Ok(Self::assemble(backend, ends, positions, self.is_bipartite, Rc::downgrade(&self.0)))
        })
    }

    /// The graph with exactly one loop on each node, and each new edge's old number.
    pub fn with_self_loops(&self, backend: &dyn Backend) -> Result<(Self, Tensor)> {
        if let Some(map) = self.loop_map.known() {
            let graph = if self.is_looped.get() { Some(self.clone()) } else { self.looped.known() };
            if let Some(graph) = graph {
                return Ok((graph, map));
            }
        }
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
        self.is_looped.set(new_src == src && new_dst == dst);
        let [new_src, new_dst, map] = blocks;
        if self.is_looped.get() {
            return Ok((self.clone(), self.loop_map.set(int32_tensor(backend, map)?)));
        }
        let (graph, map) =
            (Self::of_blocks(backend, [new_src, new_dst], [nodes; 2], false)?, int32_tensor(backend, map)?);
        Ok((self.looped.set(graph), self.loop_map.set(map)))
    }
}

fn int32_tensor(backend: &dyn Backend, block: Block) -> Result<Tensor> {
    let shape = Shape::new(&[block.size() / 4])?;
    Ok(Tensor::new(backend.adopt(&Rc::new(block))?, shape, DType::Int32))
}

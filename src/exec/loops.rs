//! A graph's form with exactly one loop on each node.

use super::Graph;
use super::tensor::Tensor;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Background, Buffer, Gather, Groups, MayFail, Sequence};
use crate::number::Element;
use crate::plan::{Kept, Label, Labelling};
use crate::shape::Shape;
use std::rc::Rc;

#[derive(Clone)]
pub struct Looped {
    /// `None` if the graph has that form already. It then stands for itself, so no chain of copies builds up.
    pub graph: Option<Graph>,
    /// Each new edge's old number.
    pub edge_map: Tensor,
}

impl MayFail for Looped {
    fn has_failed(&self) -> bool {
        self.graph.as_ref().is_some_and(Graph::has_failed) || self.edge_map.has_failed()
    }
}

impl Looped {
    pub fn of(graph: &Graph) -> Result<Self> {
        Shape::new(&[graph.num_edges() + graph.num_dst()])?;
        let (looped, edge_map) = match graph.host_ends() {
            Some(ends) => on_host(graph, ends)?,
            None => on_engine(graph)?,
        };
        Ok(Self { graph: looped, edge_map: graph.engine().hold_int32(edge_map)? })
    }
}

/// Lists the edges that are not loops, in order, and then a loop for each node.
fn on_host(graph: &Graph, [src, dst]: [&[u32]; 2]) -> Result<(Option<Graph>, Buffer)> {
    let (engine, nodes) = (graph.engine(), graph.num_dst());
    let is_loop = |from: u32, to: u32| from == to && (to as usize) < nodes;
    let kept = src.iter().zip(dst).filter(|&(&from, &to)| !is_loop(from, to)).count();
    let mut blocks =
        [Block::zeroed(kept + nodes, 4)?, Block::zeroed(kept + nodes, 4)?, Block::zeroed(kept + nodes, 4)?];
    let [new_src, new_dst, map] = blocks.each_mut().map(Block::items_mut::<u32>);
    for node in 0..nodes {
        (new_src[kept + node], new_dst[kept + node], map[kept + node]) = (node as u32, node as u32, u32::MAX);
    }
    let mut next = 0;
    for (edge, (&from, &to)) in (0..).zip(src.iter().zip(dst)) {
        if is_loop(from, to) {
            map[kept + to as usize] = edge;
        } else {
            // The ends of a padding edge are equal.
            (new_src[next], new_dst[next], map[next]) = (from, to, if from == to { u32::MAX } else { edge });
            next += 1;
        }
    }
    let has_changed = new_src != src || new_dst != dst;
    let [new_src, new_dst, map] = blocks;
    let looped = has_changed.then(|| Graph::of_blocks(engine, [new_src, new_dst], [nodes; 2], false));
    Ok((looped.transpose()?, engine.backend().adopt(&Rc::new(map))?))
}

/// The host cannot count the old loops, so they keep their places, as padding.
fn on_engine(graph: &Graph) -> Result<(Option<Graph>, Buffer)> {
    let (engine, backend, nodes) = (graph.engine(), graph.engine().backend(), graph.num_dst());
    let labels = |kept, label| graph.labels(Labelling { kept, label, shift: 0 });
    let then_loops =
        |label, loops: &Buffer| engine.backend().concat(vec![labels(Kept::AllButLoops, label)?, loops.clone()]);

    let every_node = backend.generate(Sequence::Steps(1), nodes, 4)?;
    let ends = [then_loops(Label::Src, &every_node)?, then_loops(Label::Dst, &every_node)?];

    let loops_by_node = Groups::by_keys(engine.skipping(&labels(Kept::Loops, Label::Dst)?, nodes)?);
    let last_loops = backend.gather(&Gather {
        background: Background::Fill(Element::of_bits(u32::MAX.into()), 4),
        ..Gather::rows(&labels(Kept::All, Label::Number)?, &backend.last_members(&loops_by_node)?, 4)
    })?;
    Ok((Some(Graph::of_labels(engine, ends, [nodes; 2], false, true)?), then_loops(Label::Number, &last_loops)?))
}

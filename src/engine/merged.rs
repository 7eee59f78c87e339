//! The edges of several relations that reach one node type, as one graph.

use super::Graph;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Buffer, Lazy};
use crate::shape::Shape;
use std::rc::Rc;

/// One of the relations.
pub struct Link<'a> {
    pub graph: &'a Graph,
    /// Its position in the caller's list.
    pub number: usize,
    /// Where its source type's nodes start, among those of all the source types laid end to end.
    pub first_node: usize,
}

/// Where an edge of a merged graph came from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// Its number in its relation.
    Edge,
    /// Its source node there.
    Node,
    /// Its relation's position in the caller's list.
    Relation,
}

pub struct Merged {
    /// For each link: its graph's id, its number and its first node.
    key: Vec<[usize; 3]>,
    /// Absent for one relation, whose own graph serves and owns this.
    graph: Option<Graph>,
    /// In the order of `Origin`.
    origins: [Lazy<Buffer>; 3],
}

impl Merged {
    /// There is at least one link, and all have as many destinations. `nodes` counts the sources of all the types.
    pub fn of(links: &[Link], nodes: usize) -> Result<Rc<Self>> {
        let first = links[0].graph;
        let key: Vec<_> = links.iter().map(|link| [link.graph.groups().id(), link.number, link.first_node]).collect();
        let is_sound = |known: &Rc<Self>| {
            known.key == key && known.graph.as_ref().is_none_or(|graph| !graph.as_ref().has_failed())
        };
        if let Some(known) = first.merged().borrow().clone().filter(is_sound) {
            return Ok(known);
        }
        let mut graph = None;
        if links.len() > 1 {
            let src = each_edge(links, &|link, edge| link.first_node as u32 + link.graph.host_ends()[0][edge])?;
            let dst = each_edge(links, &|link, edge| link.graph.host_ends()[1][edge])?;
            graph = Some(Graph::of_blocks(first.engine(), [src, dst], [nodes, first.num_dst()], true)?);
        }
        let merged = Rc::new(Self { key, graph, origins: Default::default() });
        first.merged().replace(Some(merged.clone()));
        Ok(merged)
    }

    pub fn graph<'a>(&'a self, links: &[Link<'a>]) -> &'a Graph {
        self.graph.as_ref().unwrap_or(links[0].graph)
    }

    /// An int32 for each merged edge.
    pub fn origins(&self, links: &[Link], which: Origin) -> Result<Buffer> {
        let origin = |link: &Link, edge: usize| match which {
            Origin::Edge => edge as u32,
            Origin::Node => link.graph.host_ends()[0][edge],
            Origin::Relation => link.number as u32,
        };
        self.origins[which as usize]
            .get(|| links[0].graph.engine().backend().adopt(&Rc::new(each_edge(links, &origin)?)))
    }
}

fn each_edge(links: &[Link], value: &dyn Fn(&Link, usize) -> u32) -> Result<Block> {
    let count =
        Shape::new(&[links.iter().fold(0usize, |count, link| count.saturating_add(link.graph.num_edges()))])?[0];
    let mut block = Block::new(count, 4)?;
    let mut slots = block.items_mut::<u32>().iter_mut();
    for link in links {
        (0..link.graph.num_edges()).zip(&mut slots).for_each(|(edge, slot)| *slot = value(link, edge));
    }
    Ok(block)
}

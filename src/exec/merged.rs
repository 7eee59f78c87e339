//! The edges of several relations that reach one node type, as one graph.

use super::{Graph, Tensor};
use crate::error::Result;
use crate::kernel::{Buffer, Lazy};
use crate::plan::{Label, Labelling};
use crate::shape::Shape;
use std::rc::Rc;

/// One of the relations.
pub struct Link<'a> {
    pub graph: &'a Graph,
    /// Its position in the caller's list.
    pub number: usize,
    /// Where the rows that it sends start, among those of all the relations laid end to end.
    pub first_row: usize,
    /// Which of those rows an edge sends: its source's, or one that has been gathered for the edge's own number.
    pub row: Label,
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
    /// For each link: its graph's id, its number, its first row and how it picks a row.
    key: Vec<[usize; 4]>,
    /// Absent for one relation, whose own graph serves and owns this.
    graph: Option<Graph>,
    /// In the order of `Origin`.
    origins: [Lazy<Buffer>; 3],
}

impl Merged {
    /// There is at least one link, and all have as many destinations. `rows` counts the rows that they send.
    pub fn of(links: &[Link], rows: usize) -> Result<Rc<Self>> {
        let first = links[0].graph;
        let key: Vec<_> = links
            .iter()
            .map(|link| [link.graph.groups().id(), link.number, link.first_row, link.row as usize])
            .collect();
        let is_sound = |known: &Rc<Self>| {
            known.key == key && known.graph.as_ref().is_none_or(|graph| !graph.as_ref().has_failed())
        };
        if let Some(known) = first.merged().borrow().clone().filter(is_sound) {
            return Ok(known);
        }
        let mut graph = None;
        if links.len() > 1 {
            let src = each_edge(links, &|link| (link.row, link.first_row))?;
            let dst = each_edge(links, &|_| (Label::Dst, 0))?;
            let is_padded = links.iter().any(|link| link.graph.dst().skips());
            let whole = Graph::of_labels(first.engine(), [src, dst], [rows, first.num_dst()], true, is_padded)?;
            whole.groups().longest.set(links.iter().map(|link| link.graph.groups().longest.get()).sum());
            graph = Some(whole);
        }
        let merged = Rc::new(Self { key, graph, origins: Default::default() });
        first.merged().replace(Some(merged.clone()));
        Ok(merged)
    }

    pub fn graph<'a>(&'a self, links: &[Link<'a>]) -> &'a Graph {
        self.graph.as_ref().unwrap_or(links[0].graph)
    }

    /// An int32 for each merged edge.
    pub fn origins(&self, links: &[Link], which: Origin) -> Result<Tensor> {
        let origin = |link: &Link| match which {
            Origin::Edge => (Label::Number, 0),
            Origin::Node => (Label::Src, 0),
            Origin::Relation => (Label::Zero, link.number),
        };
        links[0].graph.engine().hold_int32(self.origins[which as usize].get(|| each_edge(links, &origin))?)
    }
}

/// Labels the edges of all the links. `rule` gives a link's label, and what to add to it.
fn each_edge(links: &[Link], rule: &dyn Fn(&Link) -> (Label, usize)) -> Result<Buffer> {
    Shape::new(&[links.iter().fold(0usize, |count, link| count.saturating_add(link.graph.num_edges()))])?;
    let mut lists = Vec::new();
    for link in links {
        let (label, shift) = rule(link);
        lists.push(link.graph.labels(Labelling { shift, ..label.into() })?);
    }
    links[0].graph.engine().backend().concat(lists)
}

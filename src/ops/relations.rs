//! The list of relations that makes up a heterogeneous graph.

use super::args::{GraphInput, GraphOperand, Input, Operand};
use crate::error;
use crate::error::Result;
use crate::exec::Engine;

/// The edges from nodes of one type to nodes of another, or of the same.
#[derive(Clone, Debug)]
pub struct Relation<'a> {
    graph: GraphInput<'a>,
    src_type: String,
    dst_type: String,
    edge: Input<'a>,
}

impl<'a> Relation<'a> {
    /// A relation whose edges run from `src_type` to `dst_type`.
    pub fn new(graph: impl Into<GraphInput<'a>>, src_type: &str, dst_type: &str) -> Self {
        Self { graph: graph.into(), src_type: src_type.into(), dst_type: dst_type.into(), edge: Input::none() }
    }

    /// Gives it per-edge values, as [`AggregateOptions::edge`](crate::AggregateOptions::edge) does.
    #[must_use]
    pub fn edge(self, edge: impl Into<Input<'a>>) -> Self {
        Self { edge: edge.into(), ..self }
    }
}

/// A relation whose sizes agree with those of the others in its list.
pub(crate) struct RelationOperand<'a> {
    pub graph: GraphOperand<'a>,
    pub src_type: String,
    pub dst_type: String,
    pub edge: Option<Operand<'a>>,
}

pub(crate) fn check_relations<'a>(engine: &Engine, given: Vec<Relation<'a>>) -> Result<Vec<RelationOperand<'a>>> {
    let mut relations = Vec::<RelationOperand>::new();
    for Relation { graph, src_type, dst_type, edge } in given {
        let name = format!("relations[{}]", relations.len());
        let graph = GraphOperand::new(engine, graph, &format!("{name}.graph"))?;
        let edge = Operand::optional(engine, edge, format!("{name}.edge").into())?;
        for other in &relations {
            let sources = (other.src_type == src_type && other.graph.num_src != graph.num_src).then_some(&src_type);
            let targets = (other.dst_type == dst_type && other.graph.num_dst != graph.num_dst).then_some(&dst_type);
            if let Some(kind) = sources.or(targets) {
                return Err(error!(
                    ShapeMismatch,
                    "{name}.graph and an earlier relation's differ on the number of \"{kind}\" nodes"
                ));
            }
        }
        relations.push(RelationOperand { graph, src_type, dst_type, edge });
    }
    Ok(relations)
}

/// The distinct names, in order.
pub(crate) fn distinct<'a>(names: &mut dyn Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = Vec::new();
    for name in names {
        if !seen.contains(&name) {
            seen.push(name);
        }
    }
    seen
}

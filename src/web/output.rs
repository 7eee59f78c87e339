//! The results of ops, in the few forms that JavaScript gets them in.

use crate::error::Result;
use crate::exec::{Graph, Tensor};
use crate::ops::by_type::ByType;
use crate::ops::results::*;

pub enum Output {
    Tensor(Tensor),
    Graph(Graph),
    Absent,
    /// A promise of a graph.
    Later(FutureGraph),
    List(Vec<Output>),
    Record(Vec<(String, Output)>),
}

/// What an op returns.
pub trait Outcome {
    fn output(self) -> Result<Output>;
}

impl<T: Into<Output>> Outcome for Result<T> {
    fn output(self) -> Result<Output> {
        self.map(Into::into)
    }
}

impl Outcome for FutureGraph {
    fn output(self) -> Result<Output> {
        Ok(Output::Later(self))
    }
}

impl From<Tensor> for Output {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

impl From<Graph> for Output {
    fn from(graph: Graph) -> Self {
        Self::Graph(graph)
    }
}

impl From<Option<Tensor>> for Output {
    fn from(tensor: Option<Tensor>) -> Self {
        tensor.map_or(Self::Absent, Self::Tensor)
    }
}

impl<T: Into<Output>> From<Vec<T>> for Output {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Output>> From<ByType<T>> for Output {
    fn from(values: ByType<T>) -> Self {
        let mut fields = Vec::new();
        for (kind, value) in values.0 {
            fields.push((kind, value.into()));
        }
        Self::Record(fields)
    }
}

#[inline(never)]
fn add(fields: &mut Vec<(String, Output)>, key: &str, value: Output) {
    fields.push((key.into(), value));
}

macro_rules! records {
    ($($type:ident { $($field:ident $key:literal),+ })+) => {$(
        impl From<$type> for Output {
            #[inline(never)]
            fn from($type { $($field),+ }: $type) -> Self {
                let mut fields = Vec::new();
                $(add(&mut fields, $key, $field.into());)+
                Self::Record(fields)
            }
        }
    )+};
}

records! {
    Winners { values "values", arg "arg" }
    EdgeWinners { values "values", arg "arg", arg_node "argNode" }
    HeteroWinners { values "values", arg "arg", arg_node "argNode", arg_relation "argRelation" }
    Edges { src "src", dst "dst" }
    SelfLoops { graph "graph", edge_map "edgeMap" }
    Unique { count "count", values "values", inverse "inverse", counts "counts" }
    Nonzero { count "count", index "index" }
    Grouping { order "order", offsets "offsets" }
    Neighbors { index "index", distance "distance" }
}

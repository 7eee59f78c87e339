//! The results that have several parts.

use crate::engine::{Graph, Tensor};

/// A minimum or maximum, and where each value came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Winners {
    /// The reduced values.
    pub values: Tensor,
    /// int32, in the shape of `values`: each winner's position along the axis, or -1 for an empty group.
    pub arg: Tensor,
}

/// A minimum or maximum over edges. The positions are int32 in the shape of `values`, and -1 where no edge arrives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EdgeWinners {
    /// The reduced values.
    pub values: Tensor,
    /// Each winning edge.
    pub arg: Tensor,
    /// That edge's source node.
    pub arg_node: Tensor,
}

/// As [`EdgeWinners`], over the edges of several relations. The earlier relation wins a tie.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeteroWinners {
    /// The reduced values.
    pub values: Tensor,
    /// Each winning edge's number in its relation.
    pub arg: Tensor,
    /// That edge's source node.
    pub arg_node: Tensor,
    /// That relation's position in the list.
    pub arg_relation: Tensor,
}

/// The two ends of each edge of a graph, as int32 `[E]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edges {
    /// Where each edge starts.
    pub src: Tensor,
    /// Where each edge ends.
    pub dst: Tensor,
}

/// The result of [`Graph::with_self_loops`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelfLoops {
    /// The edges that are not loops, in order, and then one loop for each node.
    pub graph: Graph,
    /// int32: each new edge's old number. For a loop it is that of the node's last old loop, or -1.
    pub edge_map: Tensor,
}

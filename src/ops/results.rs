//! The results that have several parts.

use crate::exec::{Graph, Tensor};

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

/// The result of [`Engine::unique`](crate::Engine::unique). Each array has a row for each key.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unique {
    /// int32, 0-d: how many distinct keys there are.
    pub count: Tensor,
    /// The distinct keys in ascending order, and then zeros.
    pub values: Tensor,
    /// int32: where each key is in `values`.
    pub inverse: Tensor,
    /// int32: how often each of `values` occurs, and then zeros.
    pub counts: Tensor,
}

/// The result of [`Engine::nonzero`](crate::Engine::nonzero).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Nonzero {
    /// int32, 0-d: how many trues there are.
    pub count: Tensor,
    /// int32: their flat positions in order, and then a -1 for each false.
    pub index: Tensor,
}

/// The result of [`Engine::group_by`](crate::Engine::group_by): group `g` is `order[offsets[g]..offsets[g + 1]]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grouping {
    /// int32 `[n]`: the elements' numbers, group by group.
    pub order: Tensor,
    /// int32 `[size + 1]`: where each group starts in `order`, and then where the last ends.
    pub offsets: Tensor,
}

/// The result of [`Engine::nearest`](crate::Engine::nearest). Both are `[queries, k]`, nearest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Neighbors {
    /// int32: the numbers of the points, padded with -1.
    pub index: Tensor,
    /// float32: their Euclidean distances, padded with infinity.
    pub distance: Tensor,
}

/// The result of [`Engine::neighbor_graph`](crate::Engine::neighbor_graph). It borrows nothing.
pub type FutureGraph = std::pin::Pin<Box<dyn Future<Output = crate::error::Result<Graph>>>>;

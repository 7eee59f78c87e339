//! Making tensors and graphs, from the host's values and from each other.

use super::args::{GraphInput, GraphOperand, IndexOperand, Input, Nodes, Operand};
use super::options::{axis_in, new_axis_in};
use super::results::{Edges, SelfLoops};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Graph, Tensor};
use crate::ir::Primitive;
use crate::shape::Shape;

impl Engine {
    /// Copies host values to the engine, in the given shape.
    pub fn tensor<'a>(&self, values: impl Into<Input<'a>>, shape: &[usize]) -> Result<Tensor> {
        self.upload(values.into().shape(shape))
    }

    /// Copies host values to the engine, in the shape that the input has.
    pub fn upload<'a>(&self, input: impl Into<Input<'a>>) -> Result<Tensor> {
        self.op("tensor", || Operand::new(self, input, "input")?.upload(self))
    }

    /// As [`upload`](Self::upload), for an index or offsets: the dtype is an integer, and plain numbers become int32.
    ///
    /// What ops learn about an index tensor, such as its sort order, stays with it and makes later ops cheaper.
    pub fn index<'a>(&self, input: impl Into<Input<'a>>) -> Result<Tensor> {
        self.op("index", || IndexOperand::new(self, input, "input")?.upload(self))
    }

    /// Checks the directed edges `src[e] → dst[e]`, and copies them to the engine.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let ring = engine.graph(&[0, 1, 2], &[1, 2, 0], 3)?;
    /// let purchases = engine.graph(&[0, 0, 1], &[4, 2, 4], (2, 5))?;
    /// assert!(!ring.is_bipartite() && purchases.is_bipartite());
    /// # strew::Result::Ok(())
    /// ```
    pub fn graph<'a>(
        &self,
        src: impl Into<Input<'a>>,
        dst: impl Into<Input<'a>>,
        nodes: impl Into<Nodes>,
    ) -> Result<Graph> {
        self.upload_graph(GraphInput::new(src, dst, nodes))
    }

    /// As [`graph`](Self::graph), from any description of the edges.
    pub fn upload_graph(&self, spec: GraphInput) -> Result<Graph> {
        self.op("graph", || GraphOperand::new(self, spec, "spec")?.load(self))
    }
}

impl Tensor {
    /// The same storage in another shape with as many elements. Nothing is copied.
    pub fn reshape(&self, shape: &[usize]) -> Result<Tensor> {
        self.engine().op("reshape", || {
            let (shape, own) = (Shape::new(shape)?, self.shape);
            ensure!(shape.count() == own.count(), ShapeMismatch, "shape is {shape}, but the tensor's is {own}");
            Ok(self.clone().with_shape(shape))
        })
    }

    /// The same storage without an axis whose length is 1.
    pub fn squeeze(&self, axis: i64) -> Result<Tensor> {
        self.engine().op("squeeze", || {
            let (at, own) = (axis_in(axis, &self.shape, "x")?, self.shape);
            ensure!(own[at] == 1, ShapeMismatch, "x has shape {own}, but axis {axis} must have a length of 1");
            Ok(self.view(&own.replace(at, &[])?))
        })
    }

    /// The same storage with a new axis of length 1, which is this axis of the result.
    pub fn unsqueeze(&self, axis: i64) -> Result<Tensor> {
        self.engine().op("unsqueeze", || Ok(self.view(&self.shape.insert(new_axis_in(axis, &self.shape, "x")?, 1)?)))
    }

    /// For a tensor with a row for each edge of a graph that may have padding, or for each neighbour that `nearest` was
    /// asked for: a bool for each row, which is false for padding. Otherwise `None`.
    ///
    /// A tensor knows this if it was computed row by row from the graph's edges or from the neighbours.
    pub fn real_rows(&self) -> Result<Option<Tensor>> {
        let padding = self.padding.as_ref().filter(|padding| padding.is_per_edge && padding.leads(&self.shape));
        self.engine()
            .op("realRows", || padding.map(|padding| Ok(padding.real_rows()?.view(&[padding.rows]))).transpose())
    }
}

impl Graph {
    /// The ends of the edges, in the order that they were given. Both ends of a padding edge are -1.
    pub fn edges(&self) -> Result<Edges> {
        self.engine().op("edges", || Ok(Edges { src: self.ends(0)?, dst: self.ends(1)? }))
    }

    /// int32 `[num_dst]`: how many edges end at each node.
    pub fn in_degree(&self) -> Result<Tensor> {
        self.engine().op("inDegree", || self.engine().apply(Primitive::Tally, &[self.dst().into()]))
    }

    /// The same edges, turned around.
    pub fn reverse(&self) -> Result<Graph> {
        self.engine().op("reverse", || self.reversed())
    }

    /// The graph with exactly one loop on each node. A bipartite graph has no loops, and fails.
    ///
    /// It has the edges that are not loops, in order, and then the loops. In a graph made of tensors the old loops keep
    /// their places, as padding.
    pub fn with_self_loops(&self) -> Result<SelfLoops> {
        self.engine().op("withSelfLoops", || {
            ensure!(!self.is_bipartite(), BadArgument, "the graph is bipartite");
            self.looped().map(|(graph, edge_map)| SelfLoops { graph, edge_map })
        })
    }
}

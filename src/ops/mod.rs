//! The public ops. Each checks its arguments, once for both back ends, and lowers to kernels.
//!
//! An op reads every argument and checks every shape before it copies a value or allocates a buffer.

mod aggregate;
pub mod args;
mod backward;
mod cost;
mod dense;
mod edges;
mod gather;
mod handles;
mod hetero;
mod layouts;
mod reduction;
mod scatter;
mod segment;
mod softmax;

pub use cost::{Cost, cost};

use crate::engine::{Engine, Graph, Tensor};
use crate::error::Result;
use args::Value;

pub enum Output {
    Tensor(Tensor),
    Graph(Graph),
    List(Vec<Output>),
    Record(Vec<(String, Output)>),
}

impl Output {
    fn record<const N: usize>(fields: [(&str, Output); N]) -> Self {
        Self::Record(fields.into_iter().map(|(key, output)| (key.into(), output)).collect())
    }
}

pub type Args = [Value; 4];
type Op = fn(&Engine, &Args) -> Result<Output>;

/// The contract's ops, then the methods of engines, tensors and graphs that make handles.
pub static OPS: [(&str, Op); 34] = [
    ("gather", gather::gather),
    ("gatherElements", gather::gather_elements),
    ("gatherND", gather::gather_nd),
    ("scatter", |engine, args| scatter::scatter(engine, args, false)),
    ("scatterArg", |engine, args| scatter::scatter(engine, args, true)),
    ("scatterElements", scatter::scatter_elements),
    ("scatterND", scatter::scatter_nd),
    ("segmentReduce", |engine, args| segment::segment_reduce(engine, args, false)),
    ("segmentArg", |engine, args| segment::segment_reduce(engine, args, true)),
    ("segmentExpand", segment::segment_expand),
    ("scatterSoftmax", softmax::scatter_softmax),
    ("segmentSoftmax", softmax::segment_softmax),
    ("edgeSoftmax", softmax::edge_softmax),
    ("aggregate", |engine, args| aggregate::aggregate(engine, args, false)),
    ("aggregateArg", |engine, args| aggregate::aggregate(engine, args, true)),
    ("edgeApply", edges::edge_apply),
    ("edgeNormalize", edges::edge_normalize),
    ("aggregateHetero", |engine, args| hetero::aggregate_hetero(engine, args, false)),
    ("aggregateHeteroArg", |engine, args| hetero::aggregate_hetero(engine, args, true)),
    ("argBackward", backward::arg_backward),
    ("heteroNodeBackward", |engine, args| backward::hetero_backward(engine, args, true)),
    ("heteroEdgeBackward", |engine, args| backward::hetero_backward(engine, args, false)),
    ("linear", dense::linear),
    ("elementwise", dense::elementwise),
    ("activate", dense::activate),
    ("cast", dense::cast),
    ("tensor", handles::tensor),
    ("index", handles::index),
    ("graph", handles::graph),
    ("reshape", handles::reshape),
    ("edges", handles::edges),
    ("inDegree", handles::in_degree),
    ("reverse", handles::reverse),
    ("withSelfLoops", handles::with_self_loops),
];

/// Runs `OPS[number]`.
pub fn call(engine: &Engine, number: usize, args: &Args) -> Result<Output> {
    let (name, op) = OPS[number];
    engine.backend().begin(name);
    op(engine, args).map_err(|error| error.within(name))
}

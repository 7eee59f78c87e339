//! The calls that JavaScript can make, one row each.
//!
//! A row is `"name" => method(parameter: reader, ...)`. Each reader is a method of `Call`, and they run from left to
//! right. In `handles`, the first argument is the handle whose method it is.
//!
//! `scripts/build/names.mjs` reads this file too, and makes a top-level function of each row of `ops`.

use super::call::Call;
use super::output::Output;
use crate::engine::Engine;
use crate::error::Result;

/// The outer error is in reading the arguments. The inner one is the op's own, and has its name already.
type Run = fn(&Engine, &mut Call) -> Result<Result<Output>>;

/// A shape is lent to its op, and every other argument is given.
macro_rules! passed {
    (shape $value:ident) => {
        &$value
    };
    ($reader:ident $value:ident) => {
        $value
    };
}

macro_rules! table {
    (
        ops { $($ops:tt)+ }
        makers { $($makers:tt)+ }
        handles { $($handles:tt)+ }
    ) => {
        table! { engine { $($ops)+ $($makers)+ } handles { $($handles)+ } }
    };
    (
        engine { $($name:literal => $method:ident($($parameter:ident: $reader:ident),*),)+ }
        handles { $($own_name:literal => $this:ident.$own_method:ident($($own:ident: $own_reader:ident),*),)+ }
    ) => {
        pub static OPS: &[(&str, Run)] = &[
            $(($name, |engine, call| {
                $(let $parameter = call.$reader(stringify!($parameter))?;)*
                call.finish()?;
                Ok(engine.$method($(passed!($reader $parameter)),*).map(Output::from))
            }),)+
            $(($own_name, |_, call| {
                let this = call.next().$this("this")?;
                $(let $own = call.$own_reader(stringify!($own), &this)?;)*
                Ok(this.$own_method($(&$own),*).map(Output::from))
            }),)+
        ];
    };
}

table! {
    ops {
        "gather" => gather(x: input, index: input, options: options),
        "gatherElements" => gather_elements(x: input, index: input, options: options),
        "gatherND" => gather_nd(x: input, index: input, options: options),
        "scatter" => scatter(src: input, index: input, options: options),
        "scatterArg" => scatter_arg(src: input, index: input, reduce: required, options: options),
        "scatterElements" => scatter_elements(src: input, index: input, reduce: required, options: options),
        "scatterND" => scatter_nd(src: input, index: input, reduce: required, options: options),
        "segmentReduce" => segment_reduce(src: input, offsets: input, options: options),
        "segmentArg" => segment_arg(src: input, offsets: input, reduce: required, options: options),
        "segmentExpand" => segment_expand(x: input, offsets: input, options: options),
        "scatterSoftmax" => scatter_softmax(src: input, index: input, options: options),
        "segmentSoftmax" => segment_softmax(src: input, offsets: input, options: options),
        "sort" => sort(x: input, options: options),
        "topK" => top_k(x: input, k: how_many, options: options),
        "unique" => unique(keys: input),
        "nonzero" => nonzero(mask: input),
        "bincount" => bincount(index: input, options: options),
        "groupBy" => group_by(index: input, options: options),
        "scatterTopK" => scatter_top_k(src: input, index: input, k: how_many, options: options),
        "scatterQuantile" => scatter_quantile(src: input, index: input, q: required, options: options),
        "scan" => scan(x: input, options: options),
        "nearest" => nearest(points: input, k: how_many, options: options),
        "edgeSoftmax" => edge_softmax(graph: graph, scores: input),
        "aggregate" => aggregate(graph: graph, x: optional, options: options),
        "aggregateArg" => aggregate_arg(graph: graph, x: optional, reduce: required, options: options),
        "attend" => attend(graph: graph, x: input, options: options),
        "edgeApply" => edge_apply(graph: graph, a: input, b: input, op: required),
        "edgeNormalize" => edge_normalize(graph: graph, weights: optional, by: required),
        "aggregateHetero" => aggregate_hetero(relations: relations, nodes: nodes, options: options),
        "aggregateHeteroArg" => aggregate_hetero_arg(
            relations: relations, nodes: nodes, reduce: required, options: options
        ),
        "argBackward" => arg_backward(grad: input, arg: input, size: required, options: options),
        "heteroNodeBackward" => hetero_node_backward(relations: relations, grads: by_type, winners: node_winners),
        "heteroEdgeBackward" => hetero_edge_backward(relations: relations, grads: by_type, winners: edge_winners),
        "linear" => linear(x: input, weight: input, options: options),
        "elementwise" => elementwise(a: input, b: input, op: required),
        "activate" => activate(x: input, activation: activation),
        "cast" => cast(x: input, dtype: dtype),
        "unary" => unary(x: input, op: required),
        "where" => choose(mask: input, a: input, b: input),
        "matmul" => matmul(a: input, b: input, options: options),
        "layerNorm" => layer_norm(x: input, options: options),
        "reduce" => reduce(x: input, options: options),
        "reduceArg" => reduce_arg(x: input, reduce: required, options: options),
        "softmax" => softmax(x: input, options: options),
        "concat" => concat(xs: inputs, options: options),
        "slice" => slice(x: input, options: options),
        "transpose" => transpose(x: input, options: options),
        "broadcastTo" => broadcast_to(x: input, shape: shape),
    }
    makers {
        "tensor" => upload(input: described),
        "index" => index(input: input),
        "full" => full(shape: shape, value: number, options: options),
        "arange" => arange(count: size),
        "random" => random(shape: shape, seed: required, options: options),
        "graph" => upload_graph(spec: graph),
    }
    handles {
        "reshape" => tensor.reshape(shape: new_shape),
        "edges" => graph.edges(),
        "inDegree" => graph.in_degree(),
        "reverse" => graph.reverse(),
        "withSelfLoops" => graph.with_self_loops(),
        // For strew/train alone.
        "sortedEdges" => graph.sorted_edges(),
    }
}

//! Calls an op of the public API by its JavaScript name.

use crate::args::{Arg, Options, Typed};
use strew::*;

/// Each tensor of a result, with its path in JavaScript's form of that result, such as `.paper.arg`.
pub type Parts = Vec<(String, Tensor)>;

trait Output {
    fn parts(&self, path: &str) -> Parts;
}

impl Output for Tensor {
    fn parts(&self, path: &str) -> Parts {
        vec![(path.into(), self.clone())]
    }
}

impl Output for Vec<Tensor> {
    fn parts(&self, path: &str) -> Parts {
        self.iter().enumerate().flat_map(|(at, item)| item.parts(&format!("{path}.{at}"))).collect()
    }
}

impl<T: Output> Output for ByType<T> {
    fn parts(&self, path: &str) -> Parts {
        self.iter().flat_map(|(kind, item)| item.parts(&format!("{path}.{kind}"))).collect()
    }
}

macro_rules! records {
    ($($type:ty { $($field:ident $key:literal),+ })+) => {$(
        impl Output for $type {
            fn parts(&self, path: &str) -> Parts {
                vec![$((format!("{path}.{}", $key), self.$field.clone())),+]
            }
        }
    )+};
}

records! {
    Winners { values "values", arg "arg" }
    EdgeWinners { values "values", arg "arg", arg_node "argNode" }
    HeteroWinners { values "values", arg "arg", arg_node "argNode", arg_relation "argRelation" }
    Unique { count "count", values "values", inverse "inverse", counts "counts" }
    Nonzero { count "count", index "index" }
    Grouping { order "order", offsets "offsets" }
    Neighbors { index "index", distance "distance" }
}

/// The outer error says that the call cannot be written in Rust. The inner one is strew's.
pub fn dispatch(engine: &Engine, op: &str, args: &[Arg]) -> Typed<Result<Parts>> {
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| args.get(at).unwrap_or(&Arg::Absent));
    let options = Options::new(match op {
        "sort" | "topK" | "unique" | "nonzero" | "bincount" | "groupBy" | "scan" | "nearest" => b,
        "activate" | "unary" | "layerNorm" | "reduce" | "reduceArg" | "softmax" => b,
        "concat" | "slice" | "transpose" | "stack" | "split" => b,
        "clamp" | "norm" | "normalize" | "oneHot" | "histogram" | "farthest" => b,
        "where" | "edgeApply" | "heteroNodeBackward" | "heteroEdgeBackward" => d,
        _ => c,
    });

    /// A builder with each of the named options that was given.
    macro_rules! built {
        ($builder:ident: $($name:ident)+) => {{
            let mut builder = $builder::default();
            $(if let Some(value) = options.$name()? {
                builder = builder.$name(value);
            })+
            builder
        }};
    }
    /// Adds the option `axis`, which may be a list.
    macro_rules! across {
        ($builder:expr) => {
            match options.take("axis") {
                Arg::Absent => $builder,
                axes @ Arg::List(_) => $builder.axis_list(&axes.each(Arg::integer)?),
                axis => $builder.axis(axis.integer()?),
            }
        };
    }
    macro_rules! call {
        ($method:ident($($argument:expr),+)) => {{
            let outcome = engine.$method($($argument),+);
            options.finish()?;
            outcome.map(|output| output.parts(""))
        }};
    }
    let extreme = || options.take("reduce").choice(Extreme::from_name);
    let reduce = || options.take("reduce").choice(Reduce::from_name);
    let k = || options.take("k").size();
    let nodes = || b.optional(|nodes| nodes.by_type(Arg::input));
    let winners = |key| c.by_type(|found| Ok((found.field(key).input()?, found.field("argRelation").input()?)));

    Ok(match op {
        "gather" => call!(gather(a.input()?, b.input()?, built!(GatherOptions: axis bounds fill))),
        "gatherElements" => call!(gather_elements(a.input()?, b.input()?, built!(GatherOptions: axis bounds fill))),
        "gatherND" => call!(gather_nd(a.input()?, b.input()?, built!(GatherNdOptions: batch_dims bounds fill))),
        "scatter" => {
            let built = built!(ScatterOptions: axis size bounds reduce fill nan correction base include_self dtype);
            call!(scatter(a.input()?, b.input()?, built))
        }
        "scatterArg" => {
            call!(scatter_arg(a.input()?, b.input()?, extreme()?, built!(ScatterArgOptions: axis size bounds fill nan)))
        }
        "scatterElements" => {
            let built = built!(ScatterElementsOptions: axis size bounds fill nan correction base include_self dtype);
            call!(scatter_elements(a.input()?, b.input()?, reduce()?, built))
        }
        "scatterND" => {
            let built = built!(ScatterNdOptions: bounds fill nan correction base include_self dtype);
            let shape = options.take("shape").optional(Arg::shape)?;
            let built = shape.iter().fold(built, |built, shape| built.shape(shape));
            call!(scatter_nd(a.input()?, b.input()?, reduce()?, built))
        }
        "segmentReduce" => {
            call!(segment_reduce(
                a.input()?,
                b.input()?,
                built!(SegmentReduceOptions: axis reduce fill nan correction dtype)
            ))
        }
        "segmentArg" => {
            call!(segment_arg(a.input()?, b.input()?, extreme()?, built!(SegmentArgOptions: axis fill nan)))
        }
        "segmentExpand" => call!(segment_expand(a.input()?, b.input()?, built!(SegmentExpandOptions: axis size))),
        "scatterSoftmax" => {
            call!(scatter_softmax(a.input()?, b.input()?, built!(ScatterSoftmaxOptions: axis size log)))
        }
        "segmentSoftmax" => call!(segment_softmax(a.input()?, b.input()?, built!(SegmentSoftmaxOptions: axis log))),
        "sort" => call!(sort(a.input()?, built!(SortOptions: axis descending))),
        "topK" => call!(top_k(a.input()?, k()?, built!(TopKOptions: axis largest))),
        "unique" => call!(unique(a.input()?)),
        "nonzero" => call!(nonzero(a.input()?)),
        "bincount" => call!(bincount(a.input()?, built!(BincountOptions: size bounds))),
        "groupBy" => call!(group_by(a.input()?, built!(GroupByOptions: size by descending))),
        "scatterTopK" => {
            call!(scatter_top_k(a.input()?, b.input()?, k()?, built!(ScatterTopKOptions: size bounds largest fill)))
        }
        "scatterQuantile" => {
            let built = built!(ScatterQuantileOptions: size bounds fill nan);
            call!(scatter_quantile(a.input()?, b.input()?, options.take("q").float()?, built))
        }
        "scan" => call!(scan(a.input()?, built!(ScanOptions: axis reduce offsets exclusive dtype))),
        "nearest" => {
            call!(nearest(a.input()?, k()?, built!(NearestOptions: radius queries batch query_batch include_self)))
        }
        "farthest" => call!(farthest(a.input()?, options.take("count").size()?, built!(FarthestOptions: batch size))),
        "searchSorted" => call!(search_sorted(a.input()?, b.input()?, built!(SearchSortedOptions: side))),
        "histogram" => {
            let range = options.take("range").each(Arg::float)?.try_into().or(Err(crate::args::Untypable))?;
            call!(histogram(a.input()?, options.take("bins").size()?, range, built!(HistogramOptions: weights)))
        }
        "edgeSoftmax" => call!(edge_softmax(a.graph()?, b.input()?)),
        "aggregate" => {
            call!(aggregate(a.graph()?, b.input()?, built!(AggregateOptions: edge combine reduce fill nan dtype)))
        }
        "aggregateArg" => {
            call!(aggregate_arg(a.graph()?, b.input()?, extreme()?, built!(AggregateArgOptions: edge combine fill nan)))
        }
        "edgeApply" => {
            call!(edge_apply(a.graph()?, b.input()?, c.input()?, options.take("op").choice(EdgeOp::from_name)?))
        }
        "edgeNormalize" => {
            call!(edge_normalize(a.graph()?, b.input()?, options.take("by").choice(Normalize::from_name)?))
        }
        "aggregateHetero" => {
            call!(aggregate_hetero(a.relations()?, nodes()?, built!(AggregateHeteroOptions: combine reduce fill nan)))
        }
        "aggregateHeteroArg" => {
            let built = built!(AggregateHeteroArgOptions: combine fill nan);
            call!(aggregate_hetero_arg(a.relations()?, nodes()?, extreme()?, built))
        }
        "argBackward" => {
            call!(arg_backward(a.input()?, b.input()?, options.take("size").size()?, built!(ArgBackwardOptions: axis)))
        }
        "heteroNodeBackward" => {
            call!(hetero_node_backward(a.relations()?, b.by_type(Arg::input)?, winners("argNode")?))
        }
        "heteroEdgeBackward" => call!(hetero_edge_backward(a.relations()?, b.by_type(Arg::input)?, winners("arg")?)),
        "linear" => call!(linear(a.input()?, b.input()?, built!(LinearOptions: bias activation))),
        "elementwise" => call!(elementwise(a.input()?, b.input()?, options.take("op").choice(Binary::from_name)?)),
        "activate" => call!(activate(a.input()?, options.activation()?.ok_or(crate::args::Untypable)?)),
        "unary" => call!(unary(a.input()?, options.take("op").choice(Unary::from_name)?)),
        "where" => call!(choose(a.input()?, b.input()?, c.input()?)),
        "matmul" => call!(matmul(a.input()?, b.input()?, built!(MatmulOptions: transpose_a transpose_b))),
        "layerNorm" => call!(layer_norm(a.input()?, built!(LayerNormOptions: weight bias eps))),
        "reduce" => {
            call!(reduce(a.input()?, across!(built!(ReduceOptions: keep_dims reduce fill nan correction dtype))))
        }
        "norm" => call!(norm(a.input()?, across!(built!(NormOptions: keep_dims p)))),
        "normalize" => call!(normalize(a.input()?, built!(NormalizeOptions: axis eps))),
        "clamp" => call!(clamp(a.input()?, built!(ClampOptions: min max))),
        "cross" => call!(cross(a.input()?, b.input()?)),
        "einsum" => call!(einsum(&a.choice(|text| Some(text.to_owned()))?, b.each(Arg::input)?)),
        "oneHot" => call!(one_hot(a.input()?, options.take("size").size()?, built!(OneHotOptions: bounds))),
        "stack" => call!(stack(a.each(Arg::input)?, built!(StackOptions: axis))),
        "split" => {
            let sizes = options.take("sizes").optional(|sizes| sizes.each(Arg::size))?;
            call!(split(
                a.input()?,
                sizes.iter().fold(built!(SplitOptions: axis parts), |built, sizes| built.sizes(sizes))
            ))
        }
        "reduceArg" => call!(reduce_arg(a.input()?, extreme()?, built!(ReduceArgOptions: axis keep_dims fill nan))),
        "softmax" => call!(softmax(a.input()?, built!(SoftmaxOptions: axis log))),
        "concat" => call!(concat(a.each(Arg::input)?, built!(ConcatOptions: axis))),
        "slice" => call!(slice(a.input()?, built!(SliceOptions: axis start end step))),
        "transpose" => {
            let axes = options.take("axes").optional(|axes| axes.each(Arg::integer))?;
            call!(transpose(a.input()?, axes.iter().fold(TransposeOptions::default(), |built, axes| built.axes(axes))))
        }
        "broadcastTo" => call!(broadcast_to(a.input()?, &b.shape()?)),
        "cast" => call!(cast(a.input()?, b.choice(DType::from_name)?)),
        _ => panic!("there is no op {op}"),
    })
}

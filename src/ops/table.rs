//! The table of ops and their options. It gives the Rust builders (`options.rs`), the calls that JavaScript can make
//! (`web/calls.rs`), and through those the names in TypeScript.

/// Passes the table of ops to a macro. A row is
///
/// ```text
/// "name in JavaScript" [method] => engine_method(parameter: reader, ...) [+ Builder { option, ... }];
/// ```
///
/// - `method` makes it a method of JavaScript's tensors too.
/// - Each reader is a method of `web::call::Call`, which turns the next JavaScript argument into that parameter.
/// - The builder is the method's last parameter. The first row that names it lists its options, from `with_options`.
///
/// Each row of `ops` is also a top-level function in JavaScript. `makers` are on an engine only.
macro_rules! with_ops {
    ($then:ident) => { $then! {
        ops {
            "gather" method => gather(x: input, index: input) + GatherOptions { axis, bounds, fill };
            "gatherElements" => gather_elements(x: input, index: input) + GatherOptions;
            "gatherND" => gather_nd(x: input, index: input) + GatherNdOptions { batch_dims, bounds, fill };
            "scatter" method => scatter(src: input, index: input)
                + ScatterOptions { axis, size, bounds, reduce, fill, nan, correction, base, include_self, dtype };
            "scatterArg" => scatter_arg(src: input, index: input, reduce: required)
                + ScatterArgOptions { axis, size, bounds, fill, nan };
            "scatterElements" => scatter_elements(src: input, index: input, reduce: required)
                + ScatterElementsOptions { axis, size, bounds, fill, nan, correction, base, include_self, dtype };
            "scatterND" => scatter_nd(src: input, index: input, reduce: required)
                + ScatterNdOptions { shape, bounds, fill, nan, correction, base, include_self, dtype };
            "segmentReduce" => segment_reduce(src: input, offsets: input)
                + SegmentReduceOptions { axis, reduce, fill, nan, correction, dtype };
            "segmentArg" => segment_arg(src: input, offsets: input, reduce: required)
                + SegmentArgOptions { axis, fill, nan };
            "segmentExpand" => segment_expand(x: input, offsets: input) + SegmentExpandOptions { axis, size };
            "scatterSoftmax" => scatter_softmax(src: input, index: input) + ScatterSoftmaxOptions { axis, size, log };
            "segmentSoftmax" => segment_softmax(src: input, offsets: input) + SegmentSoftmaxOptions { axis, log };
            "sort" => sort(x: input) + SortOptions { axis, descending };
            "topK" => top_k(x: input, k: how_many) + TopKOptions { axis, largest };
            "unique" => unique(keys: input);
            "nonzero" => nonzero(mask: input);
            "bincount" => bincount(index: input) + BincountOptions { size, bounds };
            "groupBy" => group_by(index: input) + GroupByOptions { size, by, descending };
            "scatterTopK" => scatter_top_k(src: input, index: input, k: how_many)
                + ScatterTopKOptions { size, bounds, largest, fill };
            "scatterQuantile" => scatter_quantile(src: input, index: input, q: required)
                + ScatterQuantileOptions { size, bounds, fill, nan };
            "scan" => scan(x: input) + ScanOptions { axis, reduce, offsets, exclusive, dtype };
            "nearest" => nearest(points: input, k: how_many)
                + NearestOptions { radius, queries, batch, query_batch, include_self };
            "farthest" => farthest(points: input, count: how_many) + FarthestOptions { batch, size };
            "searchSorted" => search_sorted(keys: input, values: input) + SearchSortedOptions { side };
            "histogram" method => histogram(x: input, bins: how_many, range: required) + HistogramOptions { weights };
            "edgeSoftmax" => edge_softmax(graph: graph, scores: input);
            "aggregate" => aggregate(graph: graph, x: optional)
                + AggregateOptions { edge, combine, reduce, fill, nan, bias, activation, dtype };
            "aggregateArg" => aggregate_arg(graph: graph, x: optional, reduce: required)
                + AggregateArgOptions { edge, combine, fill, nan };
            "attend" => attend(graph: graph, x: input)
                + AttendOptions { source, target, edge, negative_slope, bias, activation };
            "edgeApply" => edge_apply(graph: graph, a: input, b: input, op: required);
            "edgeNormalize" => edge_normalize(graph: graph, weights: optional, by: required);
            "aggregateHetero" => aggregate_hetero(relations: relations, nodes: nodes)
                + AggregateHeteroOptions { combine, reduce, fill, nan };
            "aggregateHeteroArg" => aggregate_hetero_arg(relations: relations, nodes: nodes, reduce: required)
                + AggregateHeteroArgOptions { combine, fill, nan };
            "argBackward" => arg_backward(grad: input, arg: input, size: required) + ArgBackwardOptions { axis };
            "heteroNodeBackward" => hetero_node_backward(relations: relations, grads: by_type, winners: node_winners);
            "heteroEdgeBackward" => hetero_edge_backward(relations: relations, grads: by_type, winners: edge_winners);
            "linear" method => linear(x: input, weight: input) + LinearOptions { bias, activation };
            "elementwise" => elementwise(a: input, b: input, op: required);
            "activate" => activate(x: input, activation: activation);
            "cast" method => cast(x: input, dtype: dtype);
            "unary" => unary(x: input, op: required);
            "where" => choose(mask: input, a: input, b: input);
            "clamp" method => clamp(x: input) + ClampOptions { min, max };
            "norm" method => norm(x: input) + NormOptions { axis_list, axis, keep_dims, p };
            "normalize" method => normalize(x: input) + NormalizeOptions { axis, eps };
            "cross" method => cross(a: input, b: input);
            "einsum" => einsum(equation: text, xs: inputs);
            "oneHot" method => one_hot(index: input, size: required) + OneHotOptions { bounds };
            "matmul" method => matmul(a: input, b: input) + MatmulOptions { transpose_a, transpose_b };
            "layerNorm" => layer_norm(x: input) + LayerNormOptions { weight, bias, eps };
            "reduce" => reduce(x: input)
                + ReduceOptions { axis_list, axis, keep_dims, reduce, fill, nan, correction, dtype };
            "reduceArg" => reduce_arg(x: input, reduce: required) + ReduceArgOptions { axis, keep_dims, fill, nan };
            "softmax" method => softmax(x: input) + SoftmaxOptions { axis, log };
            "concat" => concat(xs: inputs) + ConcatOptions { axis };
            "stack" => stack(xs: inputs) + StackOptions { axis };
            "split" method => split(x: input) + SplitOptions { axis, parts, sizes };
            "slice" method => slice(x: input) + SliceOptions { axis, start, end, step };
            "transpose" method => transpose(x: input) + TransposeOptions { axes };
            "broadcastTo" method => broadcast_to(x: input, shape: shape);
        }
        makers {
            "tensor" => upload(input: described);
            "index" => index(input: input);
            "full" => full(shape: shape, value: number) + FullOptions { dtype };
            "arange" => arange(count: size);
            "random" => random(shape: shape, seed: required) + RandomOptions { distribution };
            "neighborGraph" => neighbor_graph(points: input)
                + NeighborGraphOptions { k, radius, queries, batch, query_batch, include_self };
            "graph" => upload_graph(spec: graph);
        }
    }};
}

/// Passes the table of options to a macro. A row is `name "name in JavaScript": parameter type => stored type;`
macro_rules! with_options {
    ($then:ident) => {
        $then! {
            /// The function that is applied to each result. By default there is none.
            activation "activation": Activation => Activation;
            /// Result axis `i` is the input's `axes[i]`. A negative one counts from the end. By default they are reversed.
            axes "axes": &[i64] => Vec<i64>;
            /// The axis to work along. It is 0 unless the op says otherwise, and a negative one counts from the end.
            axis "axis": i64 => i64;
            /// Several axes to reduce together, in place of `axis`.
            axis_list "axis": &[i64] => List<i64>;
            /// What the result starts from, which also sets its shape. Slots that no index names keep its value.
            base "base": impl Into<Input<'a>> => Input<'a>;
            /// The number of each point's cloud, which never falls. A query finds only points of its own cloud.
            batch "batch": impl Into<Input<'a>> => Input<'a>;
            /// How many leading axes the index shares with the values. The default is 0.
            batch_dims "batchDims": usize => usize;
            /// Values in the shape of one row of the result, which are added to each row before the activation.
            bias "bias": impl Into<Input<'a>> => Input<'a>;
            /// What an index out of range does. By default it is an error.
            bounds "bounds": Bounds => Bounds;
            /// A value for each element, by which each group is sorted. By default a group is in input order.
            by "by": impl Into<Input<'a>> => Input<'a>;
            /// How node values and edge values make a message, when there are both. By default they are multiplied.
            combine "combine": Combine => Combine;
            /// `Var` and `Std` divide by the count less this. The default is 1.
            correction "correction": f64 => Number;
            /// Whether the greatest comes first. Equals stay in input order.
            descending "descending": bool => bool;
            /// The distribution that values are drawn from. By default it is uniform.
            distribution "distribution": Distribution => Distribution;
            /// The dtype of the result. In `full` the default is float32.
            ///
            /// A sum, product or mean of integers or bool takes int64, float32, float64 or the input's own dtype, in
            /// which sums and products wrap and a mean rounds down. Without it a mean is float32, and a sum or product
            /// is exact or else an error: in int32 for inputs of under 32 bits, and otherwise in the input's dtype.
            dtype "dtype": DType => DTypeName;
            /// Per-edge values: `[E]`, or with the nodes' leading feature sizes and then 1s, as `[E, H, 1]` for
            /// `[N, H, D]`. In `attend`, each edge's own term of its score.
            edge "edge": impl Into<Input<'a>> => Input<'a>;
            /// The position before which to stop. By default the rest of the axis is taken. A negative one counts from the end.
            end "end": i64 => i64;
            /// In `layer_norm`, what is added to the variance before its root is taken, by default 1e-5. In `normalize`,
            /// the least norm that is divided by, by default 1e-12.
            eps "eps": f64 => Number;
            /// Whether a running sum leaves each element out of its own result.
            exclusive "exclusive": bool => bool;
            /// The value of an empty group or of a skipped gather. The default is 0, but 1 for `Prod` and minus
            /// infinity for `Logsumexp`.
            fill "fill": impl Into<Number> => Number;
            /// Whether a slot's `base` value counts as its first member, as it does by default. In `nearest`, whether
            /// a point is its own neighbour, as by default it is not.
            include_self "includeSelf": bool => bool;
            /// The most neighbours that a query may have. By default there is no limit.
            k "k": usize => usize;
            /// Whether to take the largest values, as by default, or the smallest.
            largest "largest": bool => bool;
            /// Whether the result keeps each reduced axis, with a length of 1.
            keep_dims "keepDims": bool => bool;
            /// Whether to give the logarithm of the softmax.
            log "log": bool => bool;
            /// The greatest value that the result may have.
            max "max": impl Into<Input<'a>> => Input<'a>;
            /// The least value that the result may have.
            min "min": impl Into<Input<'a>> => Input<'a>;
            /// Whether a NaN spoils its group, as by default, or is no member of it.
            nan "nan": Nan => Nan;
            /// The slope below zero of a leaky ReLU that is applied to each score. By default there is none.
            negative_slope "negativeSlope": f32 => Number;
            /// Where a scan starts again. They run from 0 to the length of the axis, and never fall.
            offsets "offsets": impl Into<Input<'a>> => Input<'a>;
            /// 1 for the sum of the magnitudes, or 2, the default, for the Euclidean norm.
            p "p": i64 => i64;
            /// How many equal pieces to cut the axis into.
            parts "parts": usize => usize;
            /// The places `[queries, d]` whose neighbours are wanted. By default they are the points themselves.
            queries "queries": impl Into<Input<'a>> => Input<'a>;
            /// As `batch`, for `queries`. With them, give both batches or neither.
            query_batch "queryBatch": impl Into<Input<'a>> => Input<'a>;
            /// Only points that are closer than this are found. By default there is no limit.
            radius "radius": f64 => Number;
            /// How a group's members become one value. By default they are summed.
            reduce "reduce": Reduce => Reduce;
            /// The shape of the result, when there is no `base`.
            shape "shape": &[usize] => Vec<usize>;
            /// Whether a value goes before the keys that equal it, as by default, or after them.
            side "side": Side => Side;
            /// The result's length along the axis. A host index implies it, but a `Tensor` index does not.
            size "size": usize => usize;
            /// The length of each piece. Together they cover the axis.
            sizes "sizes": &[usize] => List<usize>;
            /// For each source node, a term of the scores of the edges that leave it.
            source "source": impl Into<Input<'a>> => Input<'a>;
            /// The first position to take, by default the first in the direction of `step`. A negative one counts from the end.
            start "start": i64 => i64;
            /// How far each position that is taken lies from the one before, by default 1. A negative step goes back.
            step "step": i64 => i64;
            /// For each destination node, a term of the scores of the edges that reach it.
            target "target": impl Into<Input<'a>> => Input<'a>;
            /// Whether the last two axes of `a` are swapped first. Nothing is copied.
            transpose_a "transposeA": bool => bool;
            /// Whether the last two axes of `b` are swapped first.
            transpose_b "transposeB": bool => bool;
            /// Values in the shape of one row of the result, which multiply each row before the bias is added.
            weight "weight": impl Into<Input<'a>> => Input<'a>;
            /// float32 in the shape of the values: what each adds to its bin, in place of 1.
            weights "weights": impl Into<Input<'a>> => Input<'a>;
        }
    };
}

// The ops. Each is declared once, for both ways of calling it.
import type { EdgeOpName, NormalizeName } from "../generated/names.js";
import type { DType, DTypeOf, HostInput, Input, ResultArray, Tensor, TypedArray } from "./data.js";
import type { GraphInput, GraphSource } from "./graph.js";
import type {
  AcrossOptions,
  Activation,
  ActivationOptions,
  AggregateOptions,
  AlongOptions,
  ArgOptions,
  AttendOptions,
  AxisOptions,
  BaseOptions,
  BiasOptions,
  Binary,
  BoundsOptions,
  ClampOptions,
  EdgeOptions,
  EdgeWinners,
  FillOptions,
  HeteroWinners,
  MatmulOptions,
  MessageOptions,
  NormalizeOptions,
  NormOptions,
  OneHotOptions,
  Reduce,
  ReducedDType,
  ReduceOptions,
  Relation,
  ScatterOptions,
  SizeOptions,
  SliceOptions,
  SoftmaxOptions,
  SplitOptions,
  TotalOptions,
  TransposeOptions,
  Unary,
  Winners,
} from "./options.js";
import type {
  Counted,
  FarthestOptions,
  GroupByOptions,
  GroupsOptions,
  HistogramOptions,
  NearestOptions,
  QuantileOptions,
  ScanOptions,
  SearchSortedOptions,
  TopKOptions,
} from "./order.js";

type Way = "engine" | "host";
/** One array of a result. */
type Held<W extends Way, D extends DType> = W extends "engine" ? Tensor<D> : ResultArray<D>;
/** A whole result. */
type Given<W extends Way, Result> = W extends "engine" ? Result : Promise<Result>;
/** A result that is one array, of the dtype of the inputs `I`. */
type Like<W extends Way, I> = Given<W, Held<W, DTypeOf<I>>>;
/** The options that decide a reduction's dtype. */
type Asking<R, To> = { reduce?: R; dtype?: To };
/** The result of reducing the inputs `I`, starting from the base `B` unless that is never. */
type Reduced<W extends Way, I, R extends Reduce, To extends DType, B = never> = [B] extends [never]
  ? Given<W, Held<W, ReducedDType<DTypeOf<I>, R, To>>>
  : Like<W, I | B>;
type Int32<W extends Way> = Held<W, "int32">;
/** The functions of two floats that give a float. */
type Arithmetic = Exclude<Binary, Test | "floorDiv">;
type Others = "int32" | "int64" | "float64";
/** An input that is known to have one of the dtypes, other than float32, that arithmetic takes. */
type NotFloat32 = TypedArray<Others> | { data: TypedArray<Others> } | { dtype: Others };
/** The dtype of such an input. One of type `any` is taken for float32, as all others are. */
type OtherDType<I> = 0 extends 1 & I ? "float32" : DTypeOf<I>;
type ValueOf<N> = N extends object ? N[keyof N] : never;
/** The edge values of the relations `R`. */
type EdgeOf<R> = R extends unknown ? R[keyof R & "edge"] : never;

/** `In` is an input and `G` a graph. The value inputs of one call share one dtype. */
interface Signatures<W extends Way, In, G> {
  /** Whole slices. Result shape: x.shape[:axis] + index.shape + x.shape[axis+1:]. Paddle and ONNX Gather. */
  gather<X extends In>(x: X, index: In, options?: AxisOptions & BoundsOptions & FillOptions): Like<W, X>;
  /** out[i][j] = x[index[i][j]][j] for axis 0. torch.gather, ONNX GatherElements. */
  gatherElements<X extends In>(x: X, index: In, options?: AxisOptions & BoundsOptions & FillOptions): Like<W, X>;
  /** ONNX GatherND. */
  gatherND<X extends In>(x: X, index: In, options?: { batchDims?: number } & BoundsOptions & FillOptions): Like<W, X>;

  /** Slice i of src goes to slice index[i]; index is 1-d and as long as src along `axis`. PyG scatter. */
  scatter<X extends In, B extends In = never, R extends Reduce = "sum", To extends DType = never>(
    src: X,
    index: In,
    options?: ScatterOptions<B> & Asking<R, To>,
  ): Reduced<W, X, R, To, B>;
  /** A min or max `scatter`, with the position in src of each winner. */
  scatterArg<X extends In>(
    src: X,
    index: In,
    options: SizeOptions & BoundsOptions & ArgOptions,
  ): Given<W, Winners<Held<W, DTypeOf<X>>, Held<W, "int32">>>;
  /**
   * out[index[i][j]][j] ← src[i][j] for axis 0. Shape rules are torch.scatter_reduce's: index may be smaller
   * than src, and 0-d acts as length 1. Without `base` the result has index's shape, with `size` along `axis`.
   */
  scatterElements<X extends In, B extends In = never, R extends Reduce = "sum", To extends DType = never>(
    src: X,
    index: In,
    options: ScatterOptions<B> & { reduce: R; dtype?: To },
  ): Reduced<W, X, R, To, B>;
  /** ONNX ScatterND. Takes `base` or `shape`. */
  scatterND<X extends In, B extends In = never, R extends Reduce = "sum", To extends DType = never>(
    src: X,
    index: In,
    options: ReduceOptions & BaseOptions<B> & BoundsOptions & { reduce: R; dtype?: To; shape?: readonly number[] },
  ): Reduced<W, X, R, To, B>;

  /** Segment s is slices offsets[s] to offsets[s+1]. Offsets run from 0 to src's length, and never fall. */
  segmentReduce<X extends In, R extends Reduce = "sum", To extends DType = never>(
    src: X,
    offsets: In,
    options?: AxisOptions & ReduceOptions & Asking<R, To>,
  ): Reduced<W, X, R, To>;
  /** A min or max `segmentReduce`, with the position in src of each winner. */
  segmentArg<X extends In>(
    src: X,
    offsets: In,
    options: AxisOptions & ArgOptions,
  ): Given<W, Winners<Held<W, DTypeOf<X>>, Held<W, "int32">>>;
  /**
   * Repeats slice s once for each element of segment s: torch_scatter's gather_csr. Offsets run from 0 to `size`,
   * which Tensor offsets need and host offsets imply.
   */
  segmentExpand<X extends In>(x: X, offsets: In, options?: SizeOptions): Like<W, X>;

  /**
   * Softmax within each group, in src's shape; floats only. A group of only -Infinity gives 0 (-Infinity with `log`).
   * A group with NaN or +Infinity gives NaN.
   */
  scatterSoftmax<X extends In>(src: X, index: In, options?: SizeOptions & { log?: boolean }): Like<W, X>;
  /** As `scatterSoftmax`, for groups given by offsets. */
  segmentSoftmax<X extends In>(src: X, offsets: In, options?: AxisOptions & { log?: boolean }): Like<W, X>;

  /**
   * Sorts real values along `axis`, which defaults to -1, and gives the position that each came from. The order is
   * ascending and stable, with -0 equal to +0 and NaN above everything. `descending` keeps equals in input order too.
   */
  sort<X extends In>(
    x: X,
    options?: { axis?: number; descending?: boolean },
  ): Given<W, Winners<Held<W, DTypeOf<X>>, Int32<W>>>;
  /** The first k of a `sort`, by default the largest. k is at most the length of `axis`, which defaults to -1. */
  topK<X extends In>(x: X, options: TopKOptions & { axis?: number }): Given<W, Winners<Held<W, DTypeOf<X>>, Int32<W>>>;
  /**
   * The distinct integer or bool keys [n], or rows of keys [n, d] (voxels, several columns), in ascending order, the
   * first column most significant. keys[i] is values[inverse[i]]. `values` and `counts` are padded with 0.
   */
  unique<X extends In>(
    keys: X,
  ): Given<W, Counted<Int32<W>> & { values: Held<W, DTypeOf<X, "int32">>; inverse: Int32<W>; counts: Int32<W> }>;
  /** The flat positions of a bool array's trues, in order, padded with -1. */
  nonzero(mask: In): Given<W, Counted<Int32<W>> & { index: Int32<W> }>;
  /** [size]: how many entries of a 1-d index name each group. */
  bincount(index: In, options?: GroupsOptions & BoundsOptions): Given<W, Int32<W>>;
  /** Turns a 1-d index into segments: group g is the elements order[offsets[g]..offsets[g+1]]. */
  groupBy(index: In, options?: GroupByOptions<In>): Given<W, { order: Int32<W>; offsets: Int32<W> }>;
  /** Each group's first k of a 1-d src, as [size, k]. Where a group runs out, `arg` is -1 and `values` is `fill` (0). */
  scatterTopK<X extends In>(
    src: X,
    index: In,
    options: TopKOptions & GroupsOptions & BoundsOptions & FillOptions,
  ): Given<W, Winners<Held<W, DTypeOf<X>>, Int32<W>>>;
  /**
   * Each group's quantile of 1-d floats, interpolated as NumPy and pandas do. A NaN wins unless ignored, and an empty
   * group gives `fill` (0).
   */
  scatterQuantile<X extends In>(src: X, index: In, options: QuantileOptions): Like<W, X>;
  /** Running sum, min or max along `axis`, of float32 or int32. A "wasm" engine also takes float64 and int64. */
  scan<X extends In, R extends Reduce = "sum", To extends DType = never>(
    x: X,
    options?: ScanOptions<In> & Asking<R, To>,
  ): Reduced<W, X, R, To>;
  /**
   * For each query, the k nearest of float32 points [n, d]: exactly, nearest first, the lower number first among equals.
   * Both results are [queries, k], padded with -1 and Infinity. Distance is Euclidean, not squared. A point that is not
   * finite has no neighbours and is no one's. For d ≤ 3 the cost grows about as n log n, unless most points are about
   * equally far from a query. At worst it measures them all.
   */
  nearest(points: In, options: NearestOptions<In>): Given<W, { index: Int32<W>; distance: Held<W, "float32"> }>;
  /**
   * Farthest-point sampling of float32 points [n, d]: [count], in the order chosen. It starts at the first point, never
   * takes one twice or one that is not finite, and takes the lower number among equals. With `batch` it gives
   * [size, count]: a row for each cloud, of numbers into `points`. -1 pads a cloud that runs out.
   */
  farthest(points: In, options: FarthestOptions<In>): Given<W, Int32<W>>;
  /** In `values`' shape: where each would go among the 1-d `keys`, which must be in `sort`'s order (else BAD_ARGUMENT). */
  searchSorted(keys: In, values: In, options?: SearchSortedOptions): Given<W, Int32<W>>;
  /** NumPy's equal bins, as counts. NaN and values outside `range` are in no bin. */
  histogram(x: In, options: HistogramOptions & { weights?: undefined }): Given<W, Int32<W>>;
  /** The sum of each bin's float32 `weights`. */
  histogram(x: In, options: HistogramOptions & { weights: In }): Given<W, Held<W, "float32">>;
  histogram(x: In, options: HistogramOptions & { weights?: In }): Given<W, Held<W, "int32" | "float32">>;

  /**
   * out[v] = reduce over edges u → v of x[u] `combine` edge[e], with no per-edge tensor. x = null sends edge alone.
   * A mean divides by the number of edges, whatever their weights. Floats, or int32 (no "div"), whose messages are exact
   * in a sum or mean and wrap in a min or max. A bias or an activation needs float32.
   */
  aggregate<X extends In | null, E extends In = never, R extends Reduce = "sum", To extends DType = never>(
    graph: G,
    x: X,
    options?: EdgeOptions<E> & AggregateOptions & TotalOptions & BiasOptions<In> & Asking<R, To>,
  ): Reduced<W, X | E, R, To>;
  /** A min or max `aggregate`, with each winning edge and its source node. */
  aggregateArg<X extends In | null, E extends In = never>(
    graph: G,
    x: X,
    options: EdgeOptions<E> & MessageOptions & ArgOptions,
  ): Given<W, EdgeWinners<Held<W, DTypeOf<X | E>>, Held<W, "int32">>>;
  /** out[e] = a[src[e]] `op` b[dst[e]]; a and b share a feature shape. "dot" sums over the last axis and drops it. */
  edgeApply<A extends In, B extends In>(graph: G, a: A, b: B, options: { op: EdgeOpName }): Like<W, A | B>;
  /**
   * out[v] = sum over edges u → v of x[u], weighted by the softmax of the edges' scores, with no per-edge tensor.
   * float32. x is [N, H, C] with scores [·, H], or [N, C] with scores [·]. A node with no edges gets 0 before the bias.
   */
  attend(graph: G, x: In, options: AttendOptions<In>): Given<W, Held<W, "float32">>;
  /** Softmax of scores [E, ...] over each node's incoming edges. */
  edgeSoftmax<X extends In>(graph: G, scores: X): Like<W, X>;
  /**
   * Divides weights [E] (null: float32 ones) by weighted degree; a degree of 0 gives 0. "dst": by in(v).
   * "src": by out(u), as PageRank does. "symmetric": by √(in(u) · in(v)), as PyG's gcn_norm does; not for bipartite graphs.
   */
  edgeNormalize<X extends In | null>(graph: G, weights: X, options: { by: NormalizeName }): Like<W, X>;

  /** `aggregate` over all the edges that reach each destination type, as if they were one list. Keyed by that type. */
  aggregateHetero<N extends Record<string, In> | null, R extends Relation<In, G>>(
    relations: readonly R[],
    nodes: N,
    options?: AggregateOptions,
  ): Given<W, Record<string, Held<W, DTypeOf<ValueOf<N> | EdgeOf<R>>>>>;
  /** A min or max `aggregateHetero`, with each winning edge, its source node and its relation. */
  aggregateHeteroArg<N extends Record<string, In> | null, R extends Relation<In, G>>(
    relations: readonly R[],
    nodes: N,
    options: MessageOptions & ArgOptions,
  ): Given<W, Record<string, HeteroWinners<Held<W, DTypeOf<ValueOf<N> | EdgeOf<R>>>, Held<W, "int32">>>>;

  /** Gradient of min or max: out[arg[i][k]][k] += grad[i][k], passing over -1. `size` is the input's length. */
  argBackward<X extends In>(grad: X, arg: In, options: AxisOptions & { size: number }): Like<W, X>;
  /**
   * Gradient of `aggregateHeteroArg` where messages were nodes alone, keyed by source type: each element of `grads`,
   * which is keyed by destination type, is added to its winner.
   */
  heteroNodeBackward<N extends Record<string, In>>(
    relations: readonly Relation<In, G>[],
    grads: N,
    winners: Record<string, { argNode: In; argRelation: In }>,
  ): Given<W, Record<string, Held<W, DTypeOf<ValueOf<N>>>>>;
  /** As `heteroNodeBackward`, where messages were edges alone: one gradient for each relation. */
  heteroEdgeBackward<N extends Record<string, In>>(
    relations: readonly Relation<In, G>[],
    grads: N,
    winners: Record<string, { arg: In; argRelation: In }>,
  ): Given<W, Held<W, DTypeOf<ValueOf<N>>>[]>;

  /** activation(x · weightᵀ + bias), with weight [out, in] as in torch. float32 only. */
  linear(x: In, weight: In, options?: ActivationOptions & { bias?: In }): Given<W, Held<W, "float32">>;
  /** Of rank 2 and up; the leading axes broadcast. float32 only. */
  matmul(a: In, b: In, options?: MatmulOptions): Given<W, Held<W, "float32">>;
  /** Over the last axis, as torch's. `eps` defaults to 1e-5. float32 only. */
  layerNorm(x: In, options?: { weight?: In; bias?: In; eps?: number }): Given<W, Held<W, "float32">>;
  /** float32 only. */
  activate(x: In, options: ActivationOptions & { activation: Activation }): Given<W, Held<W, "float32">>;

  /** A function of each element. */
  unary<X extends In, Op extends Unary>(
    x: X,
    options: { op: Op },
  ): Given<W, Held<W, Op extends Test ? "bool" : DTypeOf<X>>>;
  /** Arithmetic on int32, int64 or float64, with NumPy broadcasting. A plain number costs no upload. */
  elementwise<A extends In & NotFloat32>(
    a: A,
    b: In,
    options: { op: Exclude<Binary, Test> },
  ): Given<W, Held<W, OtherDType<A>>>;
  /** The same, where only `b` is known to have such a dtype. */
  elementwise<B extends In & NotFloat32>(
    a: In,
    b: B,
    options: { op: Exclude<Binary, Test> },
  ): Given<W, Held<W, OtherDType<B>>>;
  /** Arithmetic with NumPy broadcasting. Where no input's type says otherwise, the result's says float32. */
  elementwise(a: In, b: In, options: { op: Arithmetic }): Given<W, Held<W, "float32">>;
  /** A comparison, or any other function of two values, with NumPy broadcasting. */
  elementwise<A extends In, B extends In, Op extends Binary>(
    a: A,
    b: B,
    options: { op: Op },
  ): Given<W, Held<W, Op extends Test ? "bool" : DTypeOf<A | B>>>;
  /** `a` where the bool `mask` is true and `b` elsewhere, of any dtype, with NumPy broadcasting. */
  where<A extends In, B extends In>(mask: In, a: A, b: B): Like<W, A | B>;
  /** Keeps each element from `min` up to `max`, with broadcasting. At least one bound is needed. NaN stays NaN. */
  clamp<X extends In>(x: X, options: ClampOptions<In>): Like<W, X>;
  /**
   * Between any real dtypes. To a float rounds to nearest even, through float32 for the 16-bit ones. Float to integer
   * truncates and saturates, with NaN as 0. Integer to integer wraps. To bool is "not zero". WebGPU takes float64 only
   * to float32.
   */
  cast<D extends DType>(x: In, dtype: D): Given<W, Held<W, D>>;

  /** One group for each place on the other axes, with `Reduce`'s rules ("replace" aside) and dtypes, but in any fixed order. */
  reduce<X extends In, R extends Reduce = "sum", To extends DType = never>(
    x: X,
    options?: AcrossOptions & ReduceOptions & Asking<R, To>,
  ): Reduced<W, X, R, To>;
  /** A min or max `reduce`. `arg` counts along the axis, or with none through the flat array. */
  reduceArg<X extends In>(x: X, options: AlongOptions & ArgOptions): Given<W, Winners<Held<W, DTypeOf<X>>, Int32<W>>>;
  /** Of floats, by default of the whole array. It does not overflow on the way, and its gradient at 0 is 0. */
  norm<X extends In>(x: X, options?: NormOptions): Like<W, X>;
  /** x / max(norm, eps), as torch's. */
  normalize<X extends In>(x: X, options?: NormalizeOptions): Like<W, X>;
  /** The cross product, along a last axis of 3. The other axes broadcast. */
  cross<A extends In, B extends In>(a: A, b: B): Like<W, A | B>;
  /** NumPy's, for float32. It multiplies two operands at a time, first the pair whose product is smallest. */
  einsum(equation: string, xs: readonly In[]): Given<W, Held<W, "float32">>;
  /** The index's shape with one more axis, of `size`: 1 at the place that each entry names, and 0 elsewhere. */
  oneHot(index: In, options: OneHotOptions): Given<W, Held<W, "float32">>;
  /** Along one axis, with `segmentSoftmax`'s rules and dtypes. */
  softmax<X extends In>(x: X, options?: SoftmaxOptions): Like<W, X>;

  /** Lays arrays of any one dtype end to end along `axis`. */
  concat<Xs extends readonly In[]>(xs: Xs, options?: AxisOptions): Like<W, Xs[number]>;
  /** Lays arrays of one shape and dtype side by side, along a new `axis`. */
  stack<Xs extends readonly In[]>(xs: Xs, options?: AxisOptions): Like<W, Xs[number]>;
  /** Cuts `axis` into `parts` equal pieces, or into pieces of `sizes`, which must cover it. */
  split<X extends In>(x: X, options: SplitOptions): Given<W, Held<W, DTypeOf<X>>[]>;
  /** As Python's x[start:end:step] along `axis`. */
  slice<X extends In>(x: X, options: SliceOptions): Like<W, X>;
  /** Puts the axes in another order. */
  transpose<X extends In>(x: X, options?: TransposeOptions): Like<W, X>;
  /** Repeats axes of length 1, and new ones in front, until x has this shape. */
  broadcastTo<X extends In>(x: X, shape: readonly number[]): Like<W, X>;
}

/** The ops of an engine: synchronous calls whose results stay in wasm or GPU memory. */
export interface Ops extends Signatures<"engine", Input, GraphInput> {}

/**
 * The top-level functions. Each takes host inputs, and resolves to an engine's result with an NDArray in place of
 * each Tensor. Under "auto" each call picks its back end: WebGPU on a hardware adapter, but wasm where WebGPU would be
 * slower, cannot do the job (float64, size), or fails.
 */
export interface HostOps extends Signatures<"host", HostInput, GraphSource<HostInput>> {}

/** The functions whose result is bool. */
export type Test = "isNaN" | "isFinite" | "not" | "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "and" | "or";

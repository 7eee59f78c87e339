// The options and results of the ops. An option that is `undefined` or `null` is absent; one that is unknown,
// or has no meaning in the call, is BAD_ARGUMENT.
import type {
  ActivationName,
  BinaryName,
  BoundsName,
  CombineName,
  ExtremeName,
  NanName,
  ReduceName,
  UnaryName,
} from "../generated/names.js";
import type { DType, Input } from "./data.js";
import type { GraphInput } from "./graph.js";

export interface AxisOptions {
  /** Defaults to 0, and may be negative. */
  axis?: number;
}

export interface BoundsOptions {
  /**
   * What an index outside [0, n) does.
   * - "error" (default): INDEX_OUT_OF_RANGE.
   * - "wrap": -n ≤ i < 0 means i + n, and anything else is an error. A scatter that wraps needs `size` or `base`.
   * - "skip": a scatter passes over the element, and a gather yields `fill` (default 0).
   */
  bounds?: BoundsName;
}

export interface FillOptions {
  /** The value of an empty group, or of a skipped gather. The dtype must be able to hold it. */
  fill?: number | bigint;
}

/**
 * - An empty group gives `fill`: by default 0, but 1 for prod and -Infinity for logsumexp.
 * - replace: the last element in input order wins.
 * - min, max: among equals (-0 equals +0) the first in input order wins. The first NaN beats every number.
 * - With `nan: "ignore"` a NaN is no member of its group, and its gradient is 0. A group of nothing else is empty.
 * - An empty *axis* of `reduce` needs `fill` for mean, min, max, var and std.
 * - `TotalOptions` has the rules for a sum, prod or mean of integers or bool. On bool, max is OR and min is AND.
 * - var, std and logsumexp take floats only, and no `base`. var and std divide by n - `correction` (default 1),
 *   give 0 when 0 < n ≤ correction, and stay accurate far from zero. logsumexp of only -Infinity is -Infinity, on
 *   both back ends.
 * - float16 and bfloat16 accumulate in float32 and round once, to nearest even.
 *
 * Copies, integers, min, max and every arg are exact on both back ends. Other float results are the same bits on
 * every run of one back end on one device, at any thread count; between back ends they differ by rounding.
 * On wasm a group of up to 256 is summed in input order, as PyTorch's CPU scatter does, and a longer one in blocks
 * of that size. A float32 sum of any length is within 2e-5 of the sum of its terms' magnitudes, on both back ends.
 * On WebGPU, subnormals may flush, and arithmetic that meets NaN or overflows is the device's.
 */
export type Reduce = ReduceName;

export interface NanOptions {
  /** For any reduction of floats. Default "propagate". */
  nan?: NanName;
}

/**
 * For a sum, prod or mean of integers or bool. Without `dtype`:
 * - A sum or product is exact, or else ARITHMETIC. Only the result must fit. It is int32 for bool and 8- or 16-bit
 *   inputs, and otherwise has the input's dtype.
 * - A mean is float32. int64 input needs `dtype`, since float32 would lose a timestamp's digits.
 *
 * With `base` the result has base's dtype, and follows the rules of the input's own.
 */
export interface TotalOptions {
  /**
   * The result's dtype: the input's own, "int64", "float32" or "float64". With the input's own the answer is
   * torch_scatter's: sums and products wrap, a mean floors, and on bool a sum is OR and a product AND.
   * float64, and int64 in a `scan`, need `backend: "wasm"`.
   */
  dtype?: DType;
}

type Narrow = "bool" | "uint8" | "int8" | "uint16" | "int16";

/** The dtype that reduction `R` gives for values of dtype `D`, where the option `dtype` is `To` (never, if absent). */
export type ReducedDType<D extends DType, R extends Reduce, To extends DType = never> = D extends
  | Narrow
  | "uint32"
  | "int32"
  | "int64"
  ? R extends "sum" | "prod" | "mean"
    ? [To] extends [never]
      ? R extends "mean"
        ? "float32"
        : D extends Narrow
          ? "int32"
          : D
      : To
    : D
  : D;

export interface ReduceOptions extends FillOptions, NanOptions, TotalOptions {
  /** Default "sum". */
  reduce?: Reduce;
  /** For var and std. Default 1. */
  correction?: number;
}

/** The *Arg ops also return int32 positions of the winners: -1 for an empty group. */
export interface ArgOptions extends FillOptions, NanOptions {
  reduce: ExtremeName;
}

export interface Winners<Values, Positions = Values> {
  values: Values;
  arg: Positions;
}

/** `arg` is the winning edge and `argNode` its source node. */
export interface EdgeWinners<Values, Positions = Values> extends Winners<Values, Positions> {
  argNode: Positions;
}

/** `argRelation` is the winner's position in the relation list. The earlier relation wins a tie. */
export interface HeteroWinners<Values, Positions = Values> extends EdgeWinners<Values, Positions> {
  argRelation: Positions;
}

export interface BaseOptions<Base = Input> {
  /** What the result starts from; it sets the shape. Slots that no index names keep its value. */
  base?: Base;
  /** Whether the other slots count `base` as their first element. Default true. */
  includeSelf?: boolean;
}

export interface SizeOptions extends AxisOptions {
  /**
   * The result's length along `axis`. For a host index it defaults to the largest index + 1, or 0 if there
   * is none. A Tensor index, whose values may exist only on the GPU, needs `size` or `base`.
   */
  size?: number;
}

export interface ScatterOptions<Base = Input> extends SizeOptions, BoundsOptions, ReduceOptions, BaseOptions<Base> {}

export interface MessageOptions {
  /** message = node `combine` edge. Default "mul". */
  combine?: CombineName;
}

export interface AggregateOptions extends MessageOptions, FillOptions, NanOptions {
  /** Default "sum". */
  reduce?: "sum" | "mean" | "min" | "max";
}

export interface EdgeOptions<Edge = Input> {
  /** Per-edge values: [E], or of x's rank with x's leading feature sizes and then 1s, as [E, H, 1] for [N, H, D]. */
  edge?: Edge;
}

export interface Relation<Edge = Input, Edges = GraphInput> extends EdgeOptions<Edge> {
  graph: Edges;
  srcType: string;
  dstType: string;
}

/**
 * Pointwise functions, with torch's meaning. "Floats" are float32 and "integers" int32; a "wasm" engine also takes float64
 * and int64. Integers wrap. Rounded results are within 1e-5 relative or 1e-6 absolute of the true value on both back ends,
 * sin, cos and tan for |x| ≤ 10,000. Tests, comparisons, minimum and maximum are exact, NaN and infinity included.
 * - neg, abs and sign take floats and integers, and `not` takes bool. The others take floats.
 * - round takes a half to the even neighbour. isNaN and isFinite give bool.
 */
export type Unary = UnaryName;

/**
 * As `Unary`, for two values.
 * - add, sub, mul, minimum and maximum take floats and integers. NaN wins.
 * - div and pow take floats. div is correctly rounded on both back ends. A negative base takes whole exponents, and 0⁰ is 1.
 * - floorDiv takes integers, and mod floats too. Both are Python's. An integer divisor of 0 is ARITHMETIC.
 * - atan2 takes floats: a point's y, and then its x.
 * - eq, ne, lt, le, gt and ge take floats, integers and bool, and give bool. `and` and `or` take bool.
 */
export type Binary = BinaryName;

export interface AlongOptions {
  /** With no axis, the whole array is reduced. */
  axis?: number;
  /** Keeps each reduced axis, with a length of 1. */
  keepDims?: boolean;
}

/** As `AlongOptions`, for an op that can reduce several axes together. */
export interface AcrossOptions extends Omit<AlongOptions, "axis"> {
  /** With no axis, the whole array is reduced. With an empty list, each element is a group of its own. */
  axis?: number | readonly number[];
}

export interface NormOptions extends AcrossOptions {
  /** 1 for the sum of the magnitudes. Default 2. */
  p?: 1 | 2;
}

export interface NormalizeOptions {
  /** Default -1. */
  axis?: number;
  /** The least norm that is divided by. Default 1e-12. */
  eps?: number;
}

export interface ClampOptions<Bound = Input> {
  min?: Bound;
  max?: Bound;
}

export interface OneHotOptions extends BoundsOptions {
  size: number;
}

/** Give `parts` or `sizes`. */
export interface SplitOptions extends AxisOptions {
  parts?: number;
  sizes?: readonly number[];
}

export interface SoftmaxOptions {
  /** Default -1. */
  axis?: number;
  log?: boolean;
}

/** Each swaps the last two axes of its operand, and copies nothing. */
export interface MatmulOptions {
  transposeA?: boolean;
  transposeB?: boolean;
}

/** As Python's x[start:end:step]: a negative end counts back, and ends are clamped. */
export interface SliceOptions extends AxisOptions {
  start?: number;
  end?: number;
  /** Default 1. A negative step goes back. */
  step?: number;
}

export interface TransposeOptions {
  /** Result axis i is x's axes[i]. By default the axes are reversed. */
  axes?: readonly number[];
}

/** gelu is the exact one, torch's default. Each is as accurate as `Unary`. */
export type Activation = ActivationName;

export interface ActivationOptions {
  activation?: Activation;
  /** For leakyRelu. Default 0.01. */
  slope?: number;
}

export interface BiasOptions<Bias = Input> extends ActivationOptions {
  /** In the shape of one row of the result. It is added to every row, before the activation. */
  bias?: Bias;
}

/** An edge's score is the sum of the terms that are given, and at least one must be. */
export interface AttendOptions<Values = Input> extends BiasOptions<Values> {
  /** A term for each source node and head. */
  source?: Values;
  /** A term for each destination node and head. */
  target?: Values;
  /** A term for each edge and head. */
  edge?: Values;
  /** If given, each score goes through a leakyRelu with this slope. */
  negativeSlope?: number;
}

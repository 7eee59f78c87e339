// The ops that are also methods of a tensor.
import type { DType, Input, Tensor } from "./data.js";
import type {
  Activation,
  AlongOptions,
  AxisOptions,
  BiasOptions,
  Binary,
  BoundsOptions,
  FillOptions,
  MatmulOptions,
  NanOptions,
  Reduce,
  ReducedDType,
  ReduceOptions,
  ScatterOptions,
  SliceOptions,
  SoftmaxOptions,
  TransposeOptions,
  Unary,
} from "./options.js";

/** The functions whose result is bool. */
export type Test = "isNaN" | "isFinite" | "not" | "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "and" | "or";

type Along = Omit<AlongOptions & ReduceOptions, "reduce">;
type Totals = "sum" | "prod" | "mean";

/** Each is the op of that name with this tensor first, so that formulas read left to right: `x.sub(mean).pow(2).sum()`. */
export interface Methods<D extends DType = DType>
  extends Record<Exclude<Unary, Test>, () => Tensor<D>>,
    Record<Extract<Unary, Test>, () => Tensor<"bool">>,
    Record<Exclude<Binary, Test>, (other: Input) => Tensor<D>>,
    Record<Extract<Binary, Test>, (other: Input) => Tensor<"bool">>,
    Record<Activation, (options?: { slope?: number }) => Tensor<"float32">>,
    Record<Exclude<Reduce, Totals | "replace">, (options?: Along) => Tensor<D>>,
    Record<"argmin" | "argmax", (options?: AlongOptions & NanOptions) => Tensor<"int32">> {
  sum<To extends DType = never>(options?: Along & { dtype?: To }): Tensor<ReducedDType<D, "sum", To>>;
  prod<To extends DType = never>(options?: Along & { dtype?: To }): Tensor<ReducedDType<D, "prod", To>>;
  mean<To extends DType = never>(options?: Along & { dtype?: To }): Tensor<ReducedDType<D, "mean", To>>;
  gather(index: Input, options?: AxisOptions & BoundsOptions & FillOptions): Tensor<D>;
  scatter(index: Input, options: ScatterOptions & { base: Input }): Tensor<D>;
  scatter<R extends Reduce = "sum", To extends DType = never>(
    index: Input,
    options?: ScatterOptions & { reduce?: R; dtype?: To },
  ): Tensor<ReducedDType<D, R, To>>;
  linear(weight: Input, options?: BiasOptions): Tensor<"float32">;
  matmul(other: Input, options?: MatmulOptions): Tensor<"float32">;
  softmax(options?: SoftmaxOptions): Tensor<D>;
  cast<To extends DType>(dtype: To): Tensor<To>;
  slice(options: SliceOptions): Tensor<D>;
  transpose(options?: TransposeOptions): Tensor<D>;
  broadcastTo(shape: readonly number[]): Tensor<D>;
}

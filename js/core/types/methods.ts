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
  ReduceOptions,
  ScatterOptions,
  SliceOptions,
  SoftmaxOptions,
  TransposeOptions,
  Unary,
} from "./options.js";

/** The functions whose result is bool. */
export type Test = "isNaN" | "isFinite" | "not" | "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "and" | "or";

/** Each is the op of that name with this tensor first, so that formulas read left to right: `x.sub(mean).pow(2).sum()`. */
export interface Methods<D extends DType = DType>
  extends Record<Exclude<Unary, Test>, () => Tensor<D>>,
    Record<Extract<Unary, Test>, () => Tensor<"bool">>,
    Record<Exclude<Binary, Test>, (other: Input) => Tensor<D>>,
    Record<Extract<Binary, Test>, (other: Input) => Tensor<"bool">>,
    Record<Activation, (options?: { slope?: number }) => Tensor<"float32">>,
    Record<Exclude<Reduce, "replace">, (options?: Omit<AlongOptions & ReduceOptions, "reduce">) => Tensor<D>>,
    Record<"argmin" | "argmax", (options?: AlongOptions & NanOptions) => Tensor<"int32">> {
  gather(index: Input, options?: AxisOptions & BoundsOptions & FillOptions): Tensor<D>;
  scatter(index: Input, options?: ScatterOptions): Tensor<D>;
  linear(weight: Input, options?: BiasOptions): Tensor<"float32">;
  matmul(other: Input, options?: MatmulOptions): Tensor<"float32">;
  softmax(options?: SoftmaxOptions): Tensor<D>;
  cast<To extends DType>(dtype: To): Tensor<To>;
  slice(options: SliceOptions): Tensor<D>;
  transpose(options?: TransposeOptions): Tensor<D>;
  broadcastTo(shape: readonly number[]): Tensor<D>;
}

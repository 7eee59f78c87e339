// The ops as methods of a tensor. Where the dtypes are known, a call that would throw for them does not compile.
import type { DType, Input, NaturalDType, Tensor } from "./data.js";
import type { Test } from "./ops.js";
import type {
  AcrossOptions,
  Activation,
  AlongOptions,
  AxisOptions,
  BiasOptions,
  Binary,
  BoundsOptions,
  ClampOptions,
  FillOptions,
  MatmulOptions,
  NanOptions,
  NormalizeOptions,
  NormOptions,
  OneHotOptions,
  Reduce,
  ReducedDType,
  ReduceOptions,
  ScatterOptions,
  SliceOptions,
  SoftmaxOptions,
  SplitOptions,
  TransposeOptions,
  Unary,
} from "./options.js";
import type { HistogramOptions } from "./order.js";

type Floats = "float32" | "float64";
type Integers = "int32" | "int64";
type AnyFloat = Floats | "float16" | "bfloat16";

/** No value has this type, and the compiler shows `Why` when one is asked to. */
export interface WrongDType<Why extends string> {
  readonly wrongDType: Why;
}

declare const DTYPE: unique symbol;

/**
 * What a dtype `D` is inferred from, at a call. Inferring it through `Tags` turns a dtype that is a type parameter
 * into its constraint, so that generic code compiles. No tensor really has the property.
 */
interface Having<D extends DType> {
  readonly [DTYPE]?: { is: D };
}

type TagOfEach = { [D in DType]: { is: D } };
/** An interface, since the compiler would see through the mapped type itself. */
interface Tags extends TagOfEach {}

/** What a tensor of dtype `D` must be, for the method `Name`. */
type Taking<D extends DType, Name extends string> = Having<D> &
  ([D & Takes<Name>] extends [never] ? WrongDType<`${Name} does not take ${D}; cast it first`> : unknown);

type Agreeing<D extends DType, Other extends DType> = [Other] extends [never]
  ? Input
  : [D & Other] extends [never]
    ? WrongDType<`the tensor is ${D}, and this is ${Other}; cast one of them`>
    : Input;

/** An input that goes with a tensor of dtype `D`. It may be a tensor of dtype `Other`, or a typed array of that `Class`. */
type Sharing<D extends DType, Other extends DType, Class> = Agreeing<
  D,
  Other | NaturalDType[Class & keyof NaturalDType]
> &
  Having<Other> & { readonly [Symbol.toStringTag]?: Class };

/** The dtypes that a function takes. docs/formulas.md has the same table. */
type Takes<Name> = Name extends "not" | "and" | "or"
  ? "bool"
  : Name extends "floorDiv"
    ? Integers
    : Name extends "min" | "max"
      ? DType
      : Name extends "norm" | "normalize" | "softmax" | "var" | "std" | "logsumexp"
        ? AnyFloat
        : Name extends
              | "clamp"
              | "cross"
              | "neg"
              | "abs"
              | "sign"
              | "add"
              | "sub"
              | "mul"
              | "minimum"
              | "maximum"
              | "mod"
          ? Floats | Integers
          : Name extends Binary & Test
            ? Floats | Integers | "bool"
            : Name extends Activation | "linear" | "matmul"
              ? "float32"
              : Floats;

/** A method of a tensor, which has these parameters. */
type Method<Name extends string, Parameters extends unknown[], Result> = <Own extends DType>(
  this: Taking<Own, Name>,
  ...parameters: Parameters
) => Result;

/** The same, where another array comes first. */
type OfTwo<Name extends string, Parameters extends unknown[], Result> = <
  Own extends DType,
  Other extends DType = never,
  Class extends string = never,
>(
  this: Taking<Own, Name>,
  other: Sharing<Own, Other, Class>,
  ...parameters: Parameters
) => Result;

type Functions<D extends DType> = { [Name in Unary]: Method<Name, [], Tensor<Name extends Test ? "bool" : D>> } & {
  [Name in Binary]: OfTwo<Name, [], Tensor<Name extends Test ? "bool" : D>>;
} & { [Name in Activation]: Method<Name, [options?: { slope?: number }], Tensor<"float32">> } & {
  [Name in Exclude<Reduce, Totals | "replace">]: Method<Name, [options?: Along], Tensor<D>>;
};

type Along = Omit<AcrossOptions & ReduceOptions, "reduce">;
type Totals = "sum" | "prod" | "mean";

/** Each is the op of that name with this tensor first, so that formulas read left to right: `x.sub(mean).pow(2).sum()`. */
export interface Methods<D extends DType = DType>
  extends Functions<D>,
    Record<"argmin" | "argmax", (options?: AlongOptions & NanOptions) => Tensor<"int32">> {
  readonly [DTYPE]?: Tags[D];
  sum<To extends DType = never>(options?: Along & { dtype?: To }): Tensor<ReducedDType<D, "sum", To>>;
  prod<To extends DType = never>(options?: Along & { dtype?: To }): Tensor<ReducedDType<D, "prod", To>>;
  mean<To extends DType = never>(options?: Along & { dtype?: To }): Tensor<ReducedDType<D, "mean", To>>;
  gather(index: Input, options?: AxisOptions & BoundsOptions & FillOptions): Tensor<D>;
  scatter(index: Input, options: ScatterOptions & { base: Input }): Tensor<D>;
  scatter<R extends Reduce = "sum", To extends DType = never>(
    index: Input,
    options?: ScatterOptions & { reduce?: R; dtype?: To },
  ): Tensor<ReducedDType<D, R, To>>;
  linear: OfTwo<"linear", [options?: BiasOptions], Tensor<"float32">>;
  matmul: OfTwo<"matmul", [options?: MatmulOptions], Tensor<"float32">>;
  softmax: Method<"softmax", [options?: SoftmaxOptions], Tensor<D>>;
  clamp: Method<"clamp", [options: ClampOptions], Tensor<D>>;
  norm: Method<"norm", [options?: NormOptions], Tensor<D>>;
  normalize: Method<"normalize", [options?: NormalizeOptions], Tensor<D>>;
  cross: OfTwo<"cross", [], Tensor<D>>;
  oneHot(options: OneHotOptions): Tensor<"float32">;
  split(options: SplitOptions): Tensor<D>[];
  histogram(options: HistogramOptions & { weights?: undefined }): Tensor<"int32">;
  histogram(options: HistogramOptions & { weights: Input }): Tensor<"float32">;
  cast<To extends DType>(dtype: To): Tensor<To>;
  slice(options: SliceOptions): Tensor<D>;
  transpose(options?: TransposeOptions): Tensor<D>;
  broadcastTo(shape: readonly number[]): Tensor<D>;
}

// Arrays, in JavaScript memory and on an engine.

import type { Float16Values, Usable, WebGpuBuffer } from "../../shared/platform.js";
import type { DTypeName } from "../generated/names.js";
import type { Methods } from "./methods.js";

/** The typed array that holds each dtype. */
interface ArrayClasses {
  bool: Uint8Array;
  uint8: Uint8Array;
  int8: Int8Array;
  uint16: Uint16Array;
  int16: Int16Array;
  uint32: Uint32Array;
  int32: Int32Array;
  int64: BigInt64Array;
  float16: Uint16Array;
  bfloat16: Uint16Array;
  float32: Float32Array;
  float64: Float64Array;
  complex64: Float32Array;
  complex128: Float64Array;
}

/** Complex values can be gathered and replaced, not added. */
export type DType = DTypeName;

/** The class of array that holds dtype `D`. */
export type TypedArray<D extends DType = DType> = ArrayClasses[D];

/**
 * A row-major array in JavaScript memory, of rank 0 to 8. It never aliases wasm memory.
 * bool is a Uint8Array of 0 and 1 (any non-zero input byte is 1); float16 and bfloat16 are Uint16Array
 * bit patterns; complex is a Float32Array or Float64Array of (re, im) pairs.
 */
export interface NDArray<D extends DType = DType> {
  data: TypedArray<D>;
  shape: number[];
  dtype: D;
}

/** What `slice` gives is in an ArrayBuffer. Typings from before TypeScript 5.7 have no other way to say that. */
type Unshared = { [D in DType]: ReturnType<ArrayClasses[D]["slice"]> };

/** An NDArray that strew has made, whose buffer is never shared: `Float32Array<ArrayBuffer>` and the like. */
export interface ResultArray<D extends DType = DType> extends NDArray<D> {
  data: Extract<Unshared[D], TypedArray<D>>;
}

type Items = { [D in DType]: D extends "int64" ? bigint : number };

type InputArray = TypedArray | Uint8ClampedArray | Float16Values;

/**
 * Inputs are copied during the call and never changed.
 * - A bare typed array is 1-d. Float16Array and Uint8ClampedArray count too.
 * - On a typed array, `dtype` says how to read the bits, and must fit the array's class.
 * - Plain numbers, nested or not, are converted: to `dtype`, else to the dtype of the call's other values, else to
 *   float32. Where an index is expected they become int32. A number that an integer dtype cannot hold is BAD_ARGUMENT,
 *   and so is a bigint or a safe integer (an id, a timestamp) that the float32 default would round. Ragged rows are SHAPE_MISMATCH.
 * - `dims` and `type` let an onnxruntime-web tensor be passed as it is.
 */
export type HostInput =
  | InputArray
  | number
  | readonly unknown[]
  | { data: InputArray | readonly number[]; shape?: readonly number[]; dtype?: DType }
  | { data: InputArray; dims: readonly number[]; type?: DType | (string & {}) };

/** An index or offsets input has any integer dtype. A Tensor serves only the engine that made it. */
export type Input = HostInput | Tensor;

/**
 * An immutable array held by an engine. What is learned about an index tensor (its range, its sort
 * order) stays with it, so uploading an index once makes every later op on it cheaper.
 * Each handle is disposed on its own; storage goes when its last handle does, or after garbage collection.
 */
export interface Tensor<D extends DType = DType> extends Methods<D>, Usable {
  readonly shape: readonly number[];
  readonly dtype: D;
  /** Copies the values out. */
  read(out?: undefined): Promise<ResultArray<D>>;
  /** Copies the values into `out`, which must have the right class and length. */
  read(out?: TypedArray<D>): Promise<NDArray<D>>;
  /** The value of a real tensor of one element: a bigint for int64, and 0 or 1 for bool. */
  item(): Promise<Items[D]>;
  /** WebGPU only. Submits a copy of the packed bytes, padded to 4, into a COPY_DST buffer made on the engine's device. */
  copyTo(buffer: WebGpuBuffer, at?: number | Layout): void;
  /** A second handle on the same storage; one dimension may be -1. */
  reshape(shape: readonly number[]): Tensor<D>;
  /** A second handle on the same storage, without an axis whose length is 1. */
  squeeze(axis: number): Tensor<D>;
  /** A second handle on the same storage, with a new axis of length 1. */
  unsqueeze(axis: number): Tensor<D>;
  /**
   * A second handle on the same storage, through which no gradient passes. Tensors with one `label` are versions of one
   * parameter: `gradients` refuses a loss that uses only an old one.
   */
  detach(options?: { label?: string }): Tensor<D>;
  /**
   * If each row stands for an edge of a graph that may have padding, or for a neighbour from `nearest`: which rows are
   * real. A tensor knows this if it was computed row by row from those edges or neighbours.
   */
  realRows(): Tensor<"bool"> | undefined;
  /** Safe to call twice, or while a read is pending. */
  dispose(): void;
}

/** How a typed array is read when no dtype is named. */
export interface NaturalDType {
  Uint8Array: "uint8";
  Uint8ClampedArray: "uint8";
  Int8Array: "int8";
  Uint16Array: "uint16";
  Int16Array: "int16";
  Uint32Array: "uint32";
  Int32Array: "int32";
  BigInt64Array: "int64";
  Float16Array: "float16";
  Float32Array: "float32";
  Float64Array: "float64";
}

type OfClass<A> = A extends { [Symbol.toStringTag]: infer Name extends keyof NaturalDType }
  ? NaturalDType[Name]
  : never;

/** The dtypes that an input may have of itself: none, for plain numbers. */
type OwnDType<I> = I extends { dtype: infer D extends DType }
  ? D
  : I extends { dims: unknown; type: infer D extends DType }
    ? D
    : I extends { data: infer Data }
      ? [keyof I & ("dtype" | "type")] extends [never]
        ? OfClass<Data>
        : DType
      : OfClass<I>;

/** The dtype that the inputs `I`, a union, share. `Plain` is what they become if all are plain numbers. */
export type DTypeOf<I, Plain extends DType = "float32"> = [OwnDType<I>] extends [never] ? Plain : OwnDType<I>;

/**
 * Where rows (slices of axis 0) lie in a caller's buffer, as in a vertex buffer. Both are multiples of 4. With a stride
 * the buffer needs STORAGE usage in place of COPY_SRC or COPY_DST, and the bytes between rows are left alone.
 */
export interface Layout {
  byteOffset?: number;
  byteStride?: number;
}

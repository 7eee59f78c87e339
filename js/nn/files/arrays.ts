// Between a file's bytes and arrays, for both formats.

import type { DType, NDArray, TypedArray } from "../../core/index.js";
import { CLASSES, tagOf } from "../../shared/dtypes.js";
import { show } from "../../shared/show.js";
import { badFile, refuse } from "./errors.js";

/** A state_dict: arrays by name. */
export type Weights = Record<string, NDArray>;

/** What `readCheckpoint` finds in a file. Nested keys are joined by ".". */
export interface Checkpoint {
  /** The tensors, as contiguous copies in an object with no prototype. */
  weights: Weights;
  /** The strings, numbers and booleans. An integer that a number cannot hold exactly is its decimal digits. */
  metadata: Record<string, string | number | boolean>;
  /** The keys of what was passed over: objects of other classes, and tensors that are not dense. */
  skipped: string[];
}

/** Bytes whose buffer is not shared. Typings from before TypeScript 5.7 have no other way to say that. */
export type Bytes = ReturnType<Uint8Array["slice"]>;

const MAX_RANK = 8;

/** For an array that a file holds under several names, something that only those share. A store trains them as one. */
export const TIES = /* @__PURE__ */ new WeakMap<NDArray, object>();

export function markTied(array: NDArray, first: NDArray): void {
  const token = TIES.get(first) ?? first;
  TIES.set(first, token).set(array, token);
}

/** A plain Uint8Array on the same bytes, since `slice` on Node's Buffer would not copy. */
export function viewOf(bytes: ArrayBuffer | ArrayBufferView): Uint8Array {
  const isView = ArrayBuffer.isView(bytes);
  if (!isView && !tagOf(bytes).endsWith("ArrayBuffer")) {
    refuse("BAD_ARGUMENT", `bytes is ${show(bytes)}, expected an ArrayBuffer or a Uint8Array`);
  }
  // A detached buffer has no bytes, and takes no new view.
  if (!bytes.byteLength) return new Uint8Array();
  return isView ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) : new Uint8Array(bytes);
}

export const areSizes = (value: unknown): value is number[] =>
  Array.isArray(value) && [...value].every((size) => Number.isSafeInteger(size) && size >= 0);

export const lacking = (name: string, dtype: unknown, who = "strew"): never =>
  refuse("UNSUPPORTED_DTYPE", `${show(name)} has dtype ${show(dtype)}, which ${who} lacks`);

/** The bytes of one element. Every dtype but bool has its bits in its name. */
export const sizeOf = (dtype: DType): number => Number(/\d+/.exec(dtype) ?? 8) / 8;

/** Checks the shape of the tensor `name`, and returns its length in bytes. */
export function byteLengthOf(name: string, dtype: DType, shape: unknown, fail = badFile): number {
  const bad = (problem: string) => fail(`${show(name)} has shape ${show(shape)}, ${problem}`);
  if (!areSizes(shape) || shape.length > MAX_RANK) return bad(`expected up to ${MAX_RANK} sizes`);
  const ifFull = shape.reduce((product, size) => product * (size || 1), sizeOf(dtype));
  if (!Number.isSafeInteger(ifFull)) bad("which overflows");
  return shape.includes(0) ? 0 : ifFull;
}

/** An array that takes over the whole buffer of `bytes`. */
export const arrayOf = (bytes: Bytes, shape: number[], dtype: DType): NDArray => ({
  data: new (CLASSES[dtype] as new (buffer: ArrayBuffer) => TypedArray)(bytes.buffer),
  shape,
  dtype,
});

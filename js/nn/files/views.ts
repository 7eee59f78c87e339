// torch pickles a tensor as a call that would rebuild it: a view, with an offset, a shape and strides, of a storage that
// is an entry of its own in the zip. This reads such a call, and copies the view out in row-major order.

import type { DType, NDArray } from "../../core/index.js";
import { CLASSES } from "../../shared/dtypes.js";
import { show } from "../../shared/show.js";
import { areSizes, arrayOf, type Bytes, byteLengthOf, lacking, sizeOf } from "./arrays.js";
import { damaged } from "./fields.js";
import { itemsOf, nameOf, partsOf, type Thing, type Value } from "./pickle.js";

/** `storage` must have at least `reach` bytes, and the copy has `byteLength`. Views of the same values share `place`. */
export type View = [
  storage: string,
  reach: number,
  byteLength: number,
  copy: (storage: Bytes, isBigEndian: boolean) => NDArray,
  place: string,
];

/** The dtypes whose storage classes, such as torch.FloatStorage, have another name. */
const DTYPE_OF_STORAGE: Record<string, DType> = {
  byte: "uint8",
  char: "int8",
  short: "int16",
  int: "int32",
  long: "int64",
  half: "float16",
  float: "float32",
  double: "float64",
  complexfloat: "complex64",
  complexdouble: "complex128",
};

/** A Parameter, a tensor with attributes, and one from a device such as a TPU are each a call around the plain one. */
function unwrap(value: Value | undefined): Thing {
  let [type, items] = partsOf(value);
  if (/^torch\._utils\._rebuild_(parameter|device)/.test(type)) [type, items] = partsOf(items[0]);
  return /^torch\._?tensor\._rebuild_from_type/.test(type) && nameOf(items[1]) === "torch.Tensor"
    ? [nameOf(items[0]), itemsOf(items[2], "tuple")]
    : [type, items];
}

/**
 * Fills `bytes` with the elements, of `size` bytes each, that lie at these strides from `offset`. The last axes, as far as
 * they are contiguous, make one run of bytes. The others are walked.
 */
function gather(bytes: Bytes, storage: Bytes, size: number, offset: number, shape: number[], strides: number[]): void {
  let [run, walked, written] = [1, shape.length, 0];
  while (strides[walked - 1] === run || shape[walked - 1] === 1) run *= shape[--walked] as number;
  run *= size;

  function copy(axis: number, from: number): void {
    if (axis < walked) {
      for (let i = 0; i < (shape[axis] as number); i++) copy(axis + 1, from + i * size * (strides[axis] as number));
    } else if (run < 64) {
      for (let i = 0; i < run; i++) bytes[written++] = storage[from + i] as number;
    } else {
      bytes.set(storage.subarray(from, from + run), written);
      written += run;
    }
  }
  if (bytes.length) copy(0, offset * size);
}

/** The checked view that `value` describes, if it is a dense tensor. */
export function parseView(key: string, value: Value | undefined): View | undefined {
  const [callee, args] = unwrap(value);
  if (!/^torch\._utils\._rebuild_tensor(_v[23])?$/.test(callee)) return undefined;
  const [, storageClass, storage] = itemsOf(args[0], "storage");
  const offset = args[1] as number;
  const shape = itemsOf(args[2], "tuple") as number[];
  const strides = itemsOf(args[3], "tuple") as number[];
  // Dtypes that have no storage class are saved by version 3, which names them.
  const [named, flags] = callee.endsWith("3") ? args.slice(6) : [storageClass, args[6]];
  const name = /^torch\.(\w+?)(storage)?$/.exec(nameOf(named).toLowerCase())?.[1];
  const hasShape = partsOf(args[2])[0] === "tuple" && shape.length === strides.length;
  if (!name || typeof storage !== "string" || !hasShape || !areSizes([offset, ...strides])) return damaged(show(key));

  const dtype = (Object.hasOwn(DTYPE_OF_STORAGE, name) ? DTYPE_OF_STORAGE[name] : name) as DType;
  if (!Object.hasOwn(CLASSES, dtype)) lacking(key, dtype);
  const byteLength = byteLengthOf(key, dtype, shape);
  const size = sizeOf(dtype);
  const width = CLASSES[dtype].BYTES_PER_ELEMENT;
  const last = shape.reduce((sum, length, axis) => sum + (length - 1) * (strides[axis] as number), offset);

  // `conj()` and the imaginary part of one are lazy: torch saves the old values, and a flag.
  const flagged = itemsOf(flags, "dict").slice(0, 4);
  const [isConjugated, isNegated] = [flagged.includes("conj"), flagged.includes("neg")];
  // Only torch's private functions make a negated view of integers.
  if (isNegated && !/float|complex/.test(dtype)) return undefined;

  function copy(from: Bytes, isBigEndian: boolean): NDArray {
    const bytes = new Uint8Array(byteLength);
    gather(bytes, from, size, offset, shape, strides);
    if (isBigEndian || isConjugated || isNegated) {
      for (let at = 0; at < bytes.length; at += width) {
        if (isBigEndian) bytes.subarray(at, at + width).reverse();
        // An imaginary part is the second half of its element. A float's sign is the top bit of its last byte.
        if (isNegated !== (isConjugated && at % size > 0)) (bytes[at + width - 1] as number) ^= 0x80;
      }
    }
    return arrayOf(bytes, [...shape], dtype);
  }
  const place = `${[storage, dtype, offset, shape, strides, isConjugated, isNegated]}`;
  return [storage, byteLength && (last + 1) * size, byteLength, copy, place];
}

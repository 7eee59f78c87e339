// torch pickles a tensor as a call that would rebuild it: a view, with an offset, a shape and strides, of a storage that
// is an entry of its own in the zip. This reads such a call, and copies the view out in row-major order.
import { CLASSES } from "../../core/dtypes.js";
import type { DType, NDArray } from "../../core/index.js";
import { show } from "../../core/show.js";
import { areSizes, arrayOf, type Bytes, byteLengthOf, sizeOf } from "./arrays.js";
import { badFile, refuse } from "./errors.js";
import { isThing, itemsOf, nameOf, type Value } from "./pickle.js";

/** `offset`, `strides`, `reach` and `byteLength` count bytes. */
export interface View {
  storage: string;
  dtype: DType;
  shape: number[];
  offset: number;
  strides: number[];
  /** How long the storage must be. */
  reach: number;
  byteLength: number;
  /** `conj()` and the imaginary part of one are lazy: torch saves the old values, and a flag. */
  isConjugated: boolean;
  isNegated: boolean;
}

/** The dtypes whose storage classes, such as torch.FloatStorage, have another name. */
const DTYPE_OF_STORAGE: Record<string, DType> = {
  Byte: "uint8",
  Char: "int8",
  Short: "int16",
  Int: "int32",
  Long: "int64",
  Half: "float16",
  Float: "float32",
  Double: "float64",
  ComplexFloat: "complex64",
  ComplexDouble: "complex128",
};

/** A Parameter, a tensor with attributes, and one from a device such as a TPU are each a call around the plain one. */
function unwrap(value: Value | undefined): [callee: string, args: Value[]] {
  if (isThing(value) && /^torch\._utils\._rebuild_(parameter|device_tensor_from_cpu)/.test(value.type)) {
    [value] = value.items;
  }
  if (!isThing(value)) return ["", []];
  const [callee, subclass, args] = value.items;
  return /^torch\._?tensor\._rebuild_from_type/.test(value.type) && nameOf(subclass) === "torch.Tensor"
    ? [nameOf(callee), itemsOf(args, "tuple")]
    : [value.type, value.items];
}

/** The checked view that `value` describes, if it is a dense tensor. */
export function parseView(key: string, value: Value | undefined): View | undefined {
  const [callee, args] = unwrap(value);
  if (!/^torch\._utils\._rebuild_tensor(_v[23])?$/.test(callee)) return undefined;
  const [id, offset, sizes, steps] = args;
  const [, storageClass, storage] = itemsOf(id, "storage");
  // Dtypes that have no storage class are saved by version 3, which names them.
  const hasDtype = callee.endsWith("3");
  const [shape, strides] = [sizes, steps].map((tuple) => itemsOf(tuple, "tuple")) as [number[], number[]];
  const name = /^torch\.(?:cuda\.)?(\w+?)(Storage)?$/.exec(nameOf(hasDtype ? args[6] : storageClass))?.[1];
  const isTuple = (each: Value | undefined) => isThing(each) && each.type === "tuple";
  const isSound = isTuple(sizes) && shape.length === strides.length && areSizes([offset, ...strides]);
  if (!name || typeof storage !== "string" || !isSound) badFile(`the tensor ${show(key)} is damaged`);

  const dtype = (Object.hasOwn(DTYPE_OF_STORAGE, name) ? DTYPE_OF_STORAGE[name] : name.toLowerCase()) as DType;
  if (!Object.hasOwn(CLASSES, dtype))
    refuse("UNSUPPORTED_DTYPE", `${show(key)} has dtype ${show(dtype)}, which strew lacks`);
  const byteLength = byteLengthOf(key, dtype, shape);
  const size = sizeOf(dtype);
  const last = shape.reduce((sum, length, axis) => sum + (length - 1) * (strides[axis] as number), offset as number);
  const flags = itemsOf(args[hasDtype ? 7 : 6], "dict").slice(0, 4);
  const [isConjugated, isNegated] = [flags.includes("conj"), flags.includes("neg")];
  // Only torch's private functions make a negated view of integers.
  if (isNegated && !/float|complex/.test(dtype)) return undefined;
  return {
    storage,
    dtype,
    shape: [...shape],
    offset: (offset as number) * size,
    strides: strides.map((stride) => stride * size),
    reach: byteLength && (last + 1) * size,
    byteLength,
    isConjugated,
    isNegated,
  };
}

/** The last axes, as far as they are contiguous, make one run of bytes. The others are walked. */
function gather({ dtype, shape, offset, strides, byteLength }: View, storage: Bytes): Bytes {
  const bytes = new Uint8Array(byteLength);
  let [run, walked, written] = [sizeOf(dtype), shape.length, 0];
  while (strides[walked - 1] === run || shape[walked - 1] === 1) run *= shape[--walked] as number;

  function copy(axis: number, from: number): void {
    if (axis < walked) {
      for (let i = 0; i < (shape[axis] as number); i++) copy(axis + 1, from + i * (strides[axis] as number));
    } else if (run < 64) {
      for (let i = 0; i < run; i++) bytes[written++] = storage[from + i] as number;
    } else {
      bytes.set(storage.subarray(from, from + run), written);
      written += run;
    }
  }
  if (byteLength) copy(0, offset);
  return bytes;
}

/** `storage` must have at least `view.reach` bytes. */
export function copyView(view: View, storage: Bytes, isBigEndian: boolean): NDArray {
  const { dtype, shape, isConjugated, isNegated } = view;
  const bytes = gather(view, storage);
  const width = CLASSES[dtype].BYTES_PER_ELEMENT;
  if (isBigEndian || isConjugated || isNegated) {
    for (let at = 0; at < bytes.length; at += width) {
      if (isBigEndian) bytes.subarray(at, at + width).reverse();
      const isImaginary = at % sizeOf(dtype) > 0;
      // A float's sign is the top bit of its last byte.
      if (isNegated !== (isConjugated && isImaginary)) (bytes[at + width - 1] as number) ^= 0x80;
    }
  }
  return arrayOf(bytes, shape, dtype);
}

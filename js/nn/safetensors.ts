// The safetensors format: a little-endian u64, a JSON header of that many bytes, then the tensors' bytes with no gap.
// The whole header is checked before any tensor is copied, so no more is allocated than the file holds.
import type { DType, NDArray, TypedArray } from "../core/index.js";
import { isRecord, show } from "../core/show.js";
import { type Fail, failing, reading } from "./check.js";

/** A state_dict: arrays by name. */
export type Weights = Record<string, NDArray>;

type Format = [dtype: DType, array: new (buffer: ArrayBuffer) => TypedArray, bytes: number];

const FORMATS = new Map<unknown, Format>([
  ["BOOL", ["bool", Uint8Array, 1]],
  ["U8", ["uint8", Uint8Array, 1]],
  ["I8", ["int8", Int8Array, 1]],
  ["U16", ["uint16", Uint16Array, 2]],
  ["I16", ["int16", Int16Array, 2]],
  ["U32", ["uint32", Uint32Array, 4]],
  ["I32", ["int32", Int32Array, 4]],
  ["I64", ["int64", BigInt64Array, 8]],
  ["F16", ["float16", Uint16Array, 2]],
  ["BF16", ["bfloat16", Uint16Array, 2]],
  ["F32", ["float32", Float32Array, 4]],
  ["F64", ["float64", Float64Array, 8]],
  ["C64", ["complex64", Float32Array, 8]],
]);
const VALID_BUT_UNSUPPORTED = /^(U64|F4|F[68]_\w+)$/;
const MAX_HEADER_BYTES = 100_000_000;
const MAX_RANK = 8;

/** What is often fetched by mistake, by how it starts. */
const MISTAKES: [start: RegExp, hint: string][] = [
  [/^PK/, "a zip file, as torch.save writes; use safetensors.torch.save_file"],
  [/^\s*</, "a web page; check the URL"],
  [/^version http/, "a Git LFS pointer; fetch the file that it stands for"],
];

interface Entry {
  name: string;
  format: Format;
  shape: number[];
  start: number;
  end: number;
}

const fail: Fail = failing("readSafetensors");

const areSizes = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);

/** A plain Uint8Array on the same bytes, since `slice` on Node's Buffer would not copy. */
function viewOf(bytes: ArrayBuffer | Uint8Array): Uint8Array {
  const isView = ArrayBuffer.isView(bytes);
  if (!isView && !Object.prototype.toString.call(bytes).endsWith("ArrayBuffer]")) {
    fail("BAD_ARGUMENT", `bytes is ${show(bytes)}, expected an ArrayBuffer or a Uint8Array`);
  }
  if (!(bytes.byteLength >= 8)) fail("BAD_FILE", `the file has ${bytes.byteLength} bytes, too few for a header`);
  return isView ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) : new Uint8Array(bytes);
}

function headerLength(file: Uint8Array): number {
  const length = new DataView(file.buffer, file.byteOffset).getBigUint64(0, true);
  if (length <= Math.min(MAX_HEADER_BYTES, file.length - 8)) return Number(length);
  const start = String.fromCharCode(...file.subarray(0, 16));
  const hint = MISTAKES.find(([pattern]) => length > MAX_HEADER_BYTES && pattern.test(start))?.[1];
  const limit = length > MAX_HEADER_BYTES ? `the limit is ${MAX_HEADER_BYTES}` : `only ${file.length - 8} follow`;
  fail("BAD_FILE", `the header claims ${length} bytes, but ${limit}${hint ? `. This looks like ${hint}` : ""}`);
}

function parseHeader(bytes: Uint8Array): Record<string, unknown> {
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    fail("BAD_FILE", `the header is not JSON in UTF-8: ${(error as Error).message}`);
  }
  return isRecord(header) ? header : fail("BAD_FILE", `the header is ${show(header)}, expected an object`);
}

function parseEntry(name: string, description: unknown, available: number): Entry {
  const bad: (problem: string) => never = (problem) => fail("BAD_FILE", `${show(name)} ${problem}`);
  if (!isRecord(description)) bad(`is ${show(description)}, expected an object`);
  const { dtype, shape, data_offsets: offsets } = description;

  if (typeof dtype === "string" && VALID_BUT_UNSUPPORTED.test(dtype)) {
    fail("UNSUPPORTED_DTYPE", `${show(name)} has dtype ${show(dtype)}, which strew lacks`);
  }
  const format = FORMATS.get(dtype) ?? bad(`has the unknown dtype ${show(dtype)}`);
  if (!areSizes(shape) || shape.length > MAX_RANK) bad(`has shape ${show(shape)}, expected up to ${MAX_RANK} sizes`);
  if (!areSizes(offsets) || offsets.length !== 2) bad(`has data_offsets ${show(offsets)}, expected two positions`);

  const [start, end] = offsets as [number, number];
  if (end > available) bad(`ends at byte ${end} of the data, but there are only ${available}`);
  const bytesIfFull = shape.reduce((product, size) => product * (size || 1), format[2]);
  if (!Number.isSafeInteger(bytesIfFull)) bad(`has shape ${show(shape)}, which overflows`);
  const needed = shape.includes(0) ? 0 : bytesIfFull;
  if (end - start !== needed) bad(`has data_offsets ${show(offsets)}, but shape ${show(shape)} takes ${needed} bytes`);
  return { name, format, shape, start, end };
}

function checkLayout(entries: Entry[], available: number): void {
  let position = 0;
  for (const { name, start, end } of [...entries].sort((a, b) => a.start - b.start || a.end - b.end)) {
    const problem = start < position ? "overlaps the tensor before it" : "follows a gap";
    if (start !== position) fail("BAD_FILE", `${show(name)} ${problem}: it starts at byte ${start}, not ${position}`);
    position = end;
  }
  if (position < available) fail("BAD_FILE", `the last ${available - position} bytes belong to no tensor`);
}

/**
 * Reads a safetensors file, such as a saved state_dict. The arrays are copies, in an object with no prototype.
 * A tied tensor, which `save_model` stores once, is one array under all its names. A damaged file is BAD_FILE.
 */
export function readSafetensors(bytes: ArrayBuffer | Uint8Array): Weights {
  const file = reading(fail, () => viewOf(bytes));
  const dataStart = 8 + headerLength(file);
  const data = file.subarray(dataStart);
  const { __metadata__: metadata, ...descriptions } = parseHeader(file.slice(8, dataStart));
  const entries = Object.entries(descriptions).map(([name, description]) => parseEntry(name, description, data.length));
  checkLayout(entries, data.length);

  const weights: Weights = Object.create(null);
  for (const { name, format, shape, start, end } of entries) {
    const [dtype, Class] = format;
    weights[name] = { data: new Class(data.slice(start, end).buffer), shape, dtype };
  }
  // `save_model` stores a shared tensor once. The metadata maps each of its other names to the one that was stored.
  const isStored = (name: unknown): name is string => typeof name === "string" && Object.hasOwn(descriptions, name);
  for (const [name, stored] of Object.entries(isRecord(metadata) ? metadata : {})) {
    if (isStored(stored) && !isStored(name)) weights[name] = weights[stored] as NDArray;
  }
  return weights;
}

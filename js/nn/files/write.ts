// Writes the format that safetensors.ts describes. The header keeps the caller's order. The tensors' bytes go widest
// dtype first, after a header padded to 8 bytes, so that each is aligned for a reader that maps the file.

import type { NDArray } from "../../core/index.js";
import { CLASSES, tagOf } from "../../shared/dtypes.js";
import { show } from "../../shared/show.js";
import { type Bytes, byteLengthOf, lacking, sizeOf, TIES, viewOf, type Weights } from "./arrays.js";
import { blame, refuse } from "./errors.js";
import { codeOf, looksTied, MAX_HEADER_BYTES, NO_TIES, TIED_COPIES } from "./safetensors.js";

function badArgument(message: string): never {
  refuse("BAD_ARGUMENT", message);
}

/** A Map or a promise has no entries of its own, and would be written as nothing. */
function entriesOf<T>(name: string, record: Record<string, T>): [string, T][] {
  if (tagOf(record) !== "Object") badArgument(`${name} is ${show(record)}, expected a plain object`);
  return Object.entries(record);
}

/** Half of a surrogate pair has no UTF-8, and Python refuses a header with one. */
function checkText(name: string, text: unknown): void {
  if (typeof text !== "string" || /\p{Cs}/u.test(text))
    badArgument(`${name} is ${show(text)}, expected a valid string`);
}

function checkName(name: string, ...reserved: string[]): void {
  checkText("a name", name);
  if (reserved.includes(name)) badArgument(`the name ${show(name)} is reserved`);
}

function describe([name, array]: [string, NDArray]) {
  checkName(name, "__metadata__");
  const { data, shape, dtype } = array ?? {};
  if (!ArrayBuffer.isView(data)) badArgument(`${show(name)} is ${show(array)}, expected {data, shape, dtype}`);
  if (!Object.hasOwn(CLASSES, dtype) || dtype === "complex128") lacking(name, dtype, "safetensors");
  const [found, expected] = [tagOf(data), CLASSES[dtype].name];
  // A Float16Array has the same bits as the Uint16Array that stands for it.
  if (found !== expected && found.toLowerCase() !== `${dtype}array`) {
    badArgument(`${show(name)} has data ${found}, expected ${expected}`);
  }
  const bytes = viewOf(data);
  const needed = byteLengthOf(name, dtype, shape, badArgument);
  if (bytes.length !== needed) {
    refuse("SHAPE_MISMATCH", `${show(name)} has ${bytes.length} bytes, but shape ${show(shape)} takes ${needed}`);
  }
  const stored = dtype === "bool" ? bytes.map(Math.sign) : bytes;
  return { name, dtype, shape: [...shape], bytes: stored, start: 0, tie: TIES.get(array) };
}
type Described = ReturnType<typeof describe>;

/** [name, first name] for each further name of a tied tensor, unless the caller has changed one of the two. */
function tiesAmong(tensors: Described[]): [string, string][] {
  const firsts = new Map<object, Described>();
  return tensors.flatMap((tensor): [string, string][] => {
    const { name, tie, bytes } = tensor;
    if (!tie) return [];
    const first = firsts.get(tie);
    if (!first) firsts.set(tie, tensor);
    const isSame = first?.bytes.length === bytes.length && first.bytes.every((byte, at) => byte === bytes[at]);
    return isSame ? [[name, first.name]] : [];
  });
}

function write(weights: Weights, options: { metadata?: Record<string, string> }): Bytes {
  for (const [name, value] of entriesOf("options", options)) {
    if (name !== "metadata" && value != null) badArgument(`unknown option ${show(name)}, expected metadata`);
  }
  const metadata = entriesOf("metadata", options.metadata ?? {});
  for (const [name, value] of metadata) {
    checkName(name, NO_TIES, TIED_COPIES);
    checkText(`metadata ${show(name)}`, value);
  }

  const tensors = entriesOf("weights", weights).map(describe);
  let dataLength = 0;
  for (const tensor of [...tensors].sort((a, b) => sizeOf(b.dtype) - sizeOf(a.dtype))) {
    tensor.start = dataLength;
    dataLength += tensor.bytes.length;
  }
  const descriptions = Object.fromEntries(
    tensors.map(({ name, dtype, shape, bytes, start }) => [
      name,
      { dtype: codeOf(dtype), shape, data_offsets: [start, start + bytes.length] },
    ]),
  );
  if (metadata.some(([name, value]) => looksTied(descriptions, name, value))) metadata.push([NO_TIES, "true"]);
  const ties = tiesAmong(tensors);
  if (ties.length > 0) metadata.push([TIED_COPIES, JSON.stringify(ties)]);

  const header = new TextEncoder().encode(
    JSON.stringify({ __metadata__: metadata[0] && Object.fromEntries(metadata), ...descriptions }),
  );
  const padded = Math.ceil(header.length / 8) * 8;
  if (padded > MAX_HEADER_BYTES)
    refuse("TOO_LARGE", `the header takes ${padded} bytes, but the limit is ${MAX_HEADER_BYTES}`);

  const file = new Uint8Array(8 + padded + dataLength);
  new Uint32Array(file.buffer, 0, 1)[0] = padded;
  file.fill(0x20, 8, 8 + padded).set(header, 8);
  for (const { bytes, start } of tensors) file.set(bytes, 8 + padded + start);
  return file;
}

/**
 * Makes a safetensors file, which Python reads with `safetensors.torch.load_file`. Each name gets its own copy of its
 * array, so tied names load strictly. `readCheckpoint` gives back the same weights, ties and metadata.
 */
export function writeSafetensors(weights: Weights, options?: { metadata?: Record<string, string> }): Bytes {
  try {
    return write(weights, options ?? {});
  } catch (error) {
    blame("writeSafetensors", error);
  }
}

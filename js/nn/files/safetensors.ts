// The safetensors format: a little-endian u64, a JSON header of that many bytes, then the tensors' bytes with no gap.
// The whole header is checked before any tensor is copied, so no more is allocated than the file holds.

import type { DType, NDArray } from "../../core/index.js";
import { CLASSES } from "../../shared/dtypes.js";
import { isRecord, show } from "../../shared/show.js";
import { areSizes, arrayOf, byteLengthOf, lacking, markTied, viewOf, type Weights } from "./arrays.js";
import { badFile, blame } from "./errors.js";
import { hintFor, WRONG_DOWNLOADS } from "./mistakes.js";

/** What the header calls a dtype: BOOL, U8, I64, F32, BF16, C64 and so on. */
export const codeOf = (dtype: string): string => dtype.toUpperCase().replace(/(BF|[UIFC])\D+/, "$1");
const VALID_BUT_UNSUPPORTED = /^(U64|F4|F[68]_\w+)$/;
export const MAX_HEADER_BYTES = 100_000_000;

/** A key in the metadata which says that the rest is only text, even where it looks like a tie. */
export const NO_TIES = "strew.no_ties";

/** A key in the metadata whose value is JSON: a list of [name, first name] for tensors that are tied, and stored in full. */
export const TIED_COPIES = "strew.ties";

/**
 * `save_model` stores a shared tensor once, and its metadata maps each other name to the one that was stored.
 * Nothing else marks such an entry. "format" is torch's own, and its value "pt" may well be a tensor's name.
 */
export const looksTied = (stored: object, name: string, value: unknown): value is string =>
  typeof value === "string" && name !== "format" && Object.hasOwn(stored, value) && !Object.hasOwn(stored, name);

type Entry = [start: number, end: number, name: string, shape: number[], dtype: DType];

function headerLength(file: Uint8Array): number {
  if (file.length < 8) badFile(`the file has only ${file.length} bytes`);
  const length = new DataView(file.buffer, file.byteOffset).getBigUint64(0, true);
  const claim = `the header claims ${length} bytes, but`;
  if (length > MAX_HEADER_BYTES) {
    const hint = hintFor(file, [[/^PK/, "torch.save's zip; use readCheckpoint"], ...WRONG_DOWNLOADS]);
    badFile(`${claim} the limit is ${MAX_HEADER_BYTES}${hint}`);
  }
  if (length > file.length - 8) badFile(`${claim} only ${file.length - 8} follow`);
  return Number(length);
}

function parseHeader(bytes: Uint8Array): Record<string, unknown> {
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    badFile("the header is not JSON in UTF-8");
  }
  return isRecord(header) ? header : badFile(`the header is ${show(header)}, expected an object`);
}

function parseEntry(name: string, description: unknown, available: number): Entry {
  const bad: (problem: string) => never = (problem) => badFile(`${show(name)} ${problem}`);
  if (!isRecord(description)) bad(`is ${show(description)}, expected an object`);
  const { dtype: code, shape, data_offsets: offsets } = description;

  if (typeof code === "string" && VALID_BUT_UNSUPPORTED.test(code)) lacking(name, code);
  const dtype =
    (Object.keys(CLASSES) as DType[]).find((each) => codeOf(each) === code) ??
    bad(`has the unknown dtype ${show(code)}`);
  const needed = byteLengthOf(name, dtype, shape);
  if (!areSizes(offsets) || offsets.length !== 2) bad(`has data_offsets ${show(offsets)}, expected two sizes`);

  const [start, end] = offsets as [number, number];
  if (end > available) bad(`ends at byte ${end}, but there are only ${available}`);
  if (end - start !== needed) bad(`has data_offsets ${show(offsets)}, but shape ${show(shape)} takes ${needed} bytes`);
  return [start, end, name, shape as number[], dtype];
}

function checkLayout(entries: Entry[], available: number): void {
  let position = 0;
  for (const [start, end, name] of [...entries].sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    const problem = start < position ? "overlaps a tensor" : "follows a gap";
    if (start !== position) badFile(`${show(name)} ${problem}, at byte ${start}`);
    position = end;
  }
  if (position < available) badFile(`the last ${available - position} bytes belong to no tensor`);
}

/** The pairs that `TIED_COPIES` names. Undefined if the text is anything else, and so somebody's own metadata. */
function tiedCopies(weights: Weights, text: unknown): [NDArray, NDArray][] | undefined {
  try {
    const pairs = JSON.parse(text as string).map(([name, first]: [string, string]) => [weights[name], weights[first]]);
    return pairs.length > 0 && pairs.flat().every(Boolean) ? pairs : undefined;
  } catch {
    return undefined;
  }
}

export function parseSafetensors(file: Uint8Array): [weights: Weights, metadata: Record<string, unknown>] {
  const dataStart = 8 + headerLength(file);
  const data = file.subarray(dataStart);
  const { __metadata__: given, ...descriptions } = parseHeader(file.slice(8, dataStart));
  const entries = Object.entries(descriptions).map(([name, description]) => parseEntry(name, description, data.length));
  checkLayout(entries, data.length);

  const weights: Weights = Object.create(null);
  for (const [start, end, name, shape, dtype] of entries) weights[name] = arrayOf(data.slice(start, end), shape, dtype);
  const { [NO_TIES]: noTies, ...metadata } = isRecord(given) ? given : {};
  const copies = tiedCopies(weights, metadata[TIED_COPIES]);
  if (copies) delete metadata[TIED_COPIES];
  for (const pair of copies ?? []) markTied(...pair);
  for (const [name, value] of Object.entries(metadata)) {
    if (noTies || !looksTied(descriptions, name, value)) continue;
    const array = weights[value] as NDArray;
    weights[name] = array;
    markTied(array, array);
  }
  return [weights, metadata];
}

/**
 * Reads a safetensors file, such as a saved state_dict. The arrays are copies, in an object with no prototype.
 * A tied tensor, which `save_model` stores once, is one array under all its names. A damaged file is BAD_FILE.
 */
export function readSafetensors(bytes: ArrayBuffer | Uint8Array): Weights {
  try {
    return parseSafetensors(viewOf(bytes))[0];
  } catch (error) {
    blame("readSafetensors", error);
  }
}

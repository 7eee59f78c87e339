// Reads the fields of a binary record. Each is checked against the record's end, so no length in a file is trusted.
import type { Bytes } from "./arrays.js";
import { badFile } from "./errors.js";

export const damaged = (what = "the file"): never => badFile(`${what} is cut short or damaged`);

export const bytesAt = (bytes: Bytes, at: number, length: number): Bytes =>
  at >= 0 && at + length <= bytes.length ? bytes.subarray(at, at + length) : damaged();

/** An unsigned little-endian integer. One that is too large to be exact is past the end of any file. */
export function uintAt(bytes: Bytes, at: number, length: number): number {
  let value = 0;
  while (length--) value = value * 256 + (bytes[at + length] ?? damaged());
  return value;
}

let decoder: TextDecoder | undefined;

export function textOf(bytes: Bytes): string {
  decoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
  return decoder.decode(bytes);
}

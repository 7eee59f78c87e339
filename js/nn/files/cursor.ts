// Reads a binary record field by field.
import type { Bytes } from "./arrays.js";
import { badFile } from "./errors.js";

/** A position in `bytes`. Reading past their end is BAD_FILE, so a length that a file claims is never trusted. */
export class Cursor {
  constructor(
    readonly bytes: Bytes,
    public at = 0,
  ) {}

  /** Moves on by `length`, and returns the position that it left. */
  skip(length: number): number {
    const start = this.at;
    this.at += length;
    return this.at <= this.bytes.length ? start : badFile("the file is cut short or damaged");
  }

  /** The next bytes, as a view. */
  take(length: number): Bytes {
    return this.bytes.subarray(this.skip(length), this.at);
  }

  /** An unsigned little-endian integer. One that is too large to be exact is past the end of any file. */
  uint(length: number): number {
    let value = 0;
    for (let start = this.skip(length), i = this.at; i > start; ) value = value * 256 + (this.bytes[--i] as number);
    return value;
  }
}

let decoder: TextDecoder | undefined;

export function textOf(bytes: Bytes): string {
  decoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
  return decoder.decode(bytes);
}

// How the readers and the writer refuse.
import { StrewError } from "../../core/index.js";

export function refuse(code: StrewError["code"], message: string): never {
  throw new StrewError(code, message);
}

export function badFile(message: string): never {
  refuse("BAD_FILE", message);
}

/** Throws `error` as a StrewError that names `op`. A failed allocation is a RangeError; a getter may throw anything. */
export function blame(op: string, error: unknown): never {
  const code =
    error instanceof StrewError ? error.code : error instanceof RangeError ? "OUT_OF_MEMORY" : "BAD_ARGUMENT";
  refuse(code, `${op}: ${error instanceof Error ? error.message : "an object that cannot be read"}`);
}

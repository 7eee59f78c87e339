// How the readers and the writer refuse.
import { StrewError } from "../../core/index.js";
import { show } from "../../core/show.js";

export function refuse(code: StrewError["code"], message: string): never {
  throw new StrewError(code, message);
}

export function badFile(message: string): never {
  refuse("BAD_FILE", message);
}

/** Throws `error` as a StrewError that names `op`. A failed allocation is a RangeError, and a getter may throw anything. */
export function blame(op: string, error: unknown): never {
  if (error instanceof StrewError) refuse(error.code, `${op}: ${error.message}`);
  if (error instanceof RangeError) refuse("OUT_OF_MEMORY", `${op}: ${error}`);
  refuse(
    "BAD_ARGUMENT",
    `${op}: an argument could not be read (${error instanceof Error ? error.message : show(error)})`,
  );
}

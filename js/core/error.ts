import { retrace } from "../shared/trace.js";
import type { ErrorCode } from "./types/index.js";

/**
 * The message names the op, the argument, and the offending position and value. An op throws at the call, with
 * nothing changed or leaked, and the engine stays usable. On WebGPU, a bad value inside a Tensor index, ARITHMETIC, lack
 * of memory and a lost device may show later: they reject `sync`, and `read` of every tensor that depends on the failed work.
 */
export class StrewError extends Error {
  override readonly name = "StrewError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    retrace(this);
  }
}

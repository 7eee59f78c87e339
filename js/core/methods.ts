// The ops as methods of a tensor. Each method is one call of the engine's op, with the tensor as its first argument.
import { tagOf } from "../shared/dtypes.js";
import { keysOf } from "../shared/fields.js";
import { StrewError } from "./error.js";
import { ACTIVATIONS, BINARIES, REDUCTIONS, UNARIES } from "./generated/names.js";

type Call = (tensor: unknown, op: string, a?: unknown, b?: unknown) => unknown;
type Method = (this: unknown, a?: unknown, b?: unknown) => unknown;

const AS_THEY_ARE = ["gather", "scatter", "linear", "matmul", "softmax", "cast", "slice", "transpose", "broadcastTo"];

/** A copy of an options object. Undefined if it is something else, or cannot be read. */
function fieldsOf(options: unknown): Record<string, unknown> | undefined {
  try {
    if (typeof options !== "object" || tagOf(options as object) !== "Object") return undefined;
    return Object.fromEntries(keysOf(options as object).map((key) => [key, Reflect.get(options as object, key)]));
  } catch {
    return undefined;
  }
}

/** The caller's options, and the one that the method's name stands for. */
function withOption(options: unknown, method: string, key: string, value: string): unknown {
  const fields = options === undefined || options === null ? {} : fieldsOf(options);
  if (!fields || (fields[key] ?? null) !== null) {
    throw new StrewError(
      "BAD_ARGUMENT",
      `${method}: options must be a plain object that can be read, with no "${key}"`,
    );
  }
  fields[key] = value;
  return fields;
}

export function defineMethods(prototype: object, call: Call): void {
  const define = (name: string, value: Method): unknown =>
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  for (const op of AS_THEY_ARE) {
    define(op, function (a, b) {
      return call(this, op, a, b);
    });
  }
  for (const op of BINARIES) {
    define(op, function (other, options) {
      return call(this, "elementwise", other, withOption(options, op, "op", op));
    });
  }
  for (const op of UNARIES) {
    define(op, function (options) {
      return call(this, "unary", withOption(options, op, "op", op));
    });
  }
  for (const name of ACTIVATIONS) {
    define(name, function (options) {
      return call(this, "activate", withOption(options, name, "activation", name));
    });
  }
  for (const name of REDUCTIONS.filter((reduce) => reduce !== "replace")) {
    define(name, function (options) {
      return call(this, "reduce", withOption(options, name, "reduce", name));
    });
  }
  for (const reduce of ["min", "max"]) {
    define(`arg${reduce}`, function (options) {
      const winners = call(this, "reduceArg", withOption(options, `arg${reduce}`, "reduce", reduce));
      const { values, arg } = winners as { values: { dispose(): void }; arg: unknown };
      values.dispose();
      return arg;
    });
  }
}

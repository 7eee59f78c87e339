// The ops as methods of a tensor. Each method is one call of the engine's op, with the tensor as its first argument.
import { tagOf } from "./dtypes.js";
import { StrewError } from "./error.js";
import { keysOf } from "./fields.js";
import { ACTIVATIONS, BINARIES, REDUCTIONS, UNARIES } from "./generated/names.js";

type Call = (tensor: unknown, op: string, a?: unknown, b?: unknown) => unknown;
type Method = (this: unknown, a?: unknown, b?: unknown) => unknown;

const AS_THEY_ARE = ["gather", "scatter", "linear", "matmul", "softmax", "cast", "slice", "transpose", "broadcastTo"];

/** The caller's options, and the one that the method's name stands for. What is no options object is left for the op. */
function withOption(options: unknown, method: string, key: string, value: string): unknown {
  const fields: Record<string, unknown> = {};
  if (options !== undefined && options !== null) {
    if (typeof options !== "object" || tagOf(options) !== "Object") return options;
    try {
      for (const name of keysOf(options)) fields[name] = (options as typeof fields)[name];
    } catch {
      return options;
    }
    if ((fields[key] ?? null) !== null)
      throw new StrewError("BAD_ARGUMENT", `${method}: option ${key} has no meaning here`);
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
    define(op, function (other) {
      return call(this, "elementwise", other, { op });
    });
  }
  for (const op of UNARIES) {
    define(op, function () {
      return call(this, "unary", { op });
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

// Checks on what a JavaScript caller passes.

import {
  type Engine,
  type Graph,
  type GraphInput,
  type GraphSource,
  type HostInput,
  type Input,
  StrewError,
  type Tensor,
} from "../core/index.js";
import { tagOf } from "../shared/dtypes.js";
import { isRecord, show } from "../shared/show.js";

export type Floats = Tensor<"float32">;
export type Fail = (code: StrewError["code"], message: string) => never;

/** Makes the function that throws for `op`. */
export const failing =
  (op: string): Fail =>
  (code, message) => {
    throw new StrewError(code, `${op}: ${message}`);
  };

/** Runs code that reads the caller's arguments, whose getters and proxies may throw. */
export function reading<T>(fail: Fail, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof StrewError) throw error;
    if (error instanceof RangeError) return fail("OUT_OF_MEMORY", String(error));
    return fail(
      "BAD_ARGUMENT",
      `an argument could not be read (${error instanceof Error ? error.message : show(error)})`,
    );
  }
}

export function hasMethod(value: unknown, name: string): boolean {
  try {
    return isRecord(value) && typeof value[name] === "function";
  } catch {
    return false;
  }
}

/** Whether a value holds its entries as keys. A Map, or a promise that was not awaited, would seem to have none. */
export const isPlain = (value: unknown): value is Record<string, unknown> => tagOf(value as object) === "Object";

export const isTensor = (value: unknown): value is Tensor => hasMethod(value, "read");

/** Fails with a message that names the argument, its value and what was `expected`. */
export const unexpected = (fail: Fail, name: string, value: unknown, expected: string): never =>
  fail("BAD_ARGUMENT", `${name} is ${show(value)}, expected ${expected}`);

const MOST_LISTED = 40;

/** Names for a message. */
export const list = (names: string[]): string =>
  names.slice(0, MOST_LISTED).map(show).join(", ") + (names.length > MOST_LISTED ? ", …" : "");

/** Refuses arguments past the first `most`, which would otherwise be passed over in silence. */
export function checkNoMore(fail: Fail, method: string, args: unknown[], most: number): void {
  const extra = args.findIndex((arg, i) => i >= most && arg != null);
  if (extra >= 0) fail("BAD_ARGUMENT", `argument ${extra + 1} of ${method} has no meaning in this layer`);
}

export function checkEngine(fail: Fail, engine: Engine): void {
  if (!hasMethod(engine, "scope")) unexpected(fail, "engine", engine, "an Engine");
}

/** A number for a size that is fixed, and a name for one that is free. */
export type Sizes = readonly (number | string)[];

export function checkShape(fail: Fail, name: string, shape: readonly number[], expected: Sizes): void {
  if (shape.length === expected.length && expected.every((size, i) => typeof size === "string" || size === shape[i]))
    return;
  fail("SHAPE_MISMATCH", `${name} has shape ${show(shape)}, expected [${expected.join(", ")}]`);
}

/** Where an argument is checked. */
export interface Checker {
  readonly engine: Engine;
  readonly fail: Fail;
}

/** An argument as a float32 Tensor: itself, or an upload. */
export function floats({ engine, fail }: Checker, name: string, input: unknown, shape?: Sizes): Floats {
  if (input == null) fail("BAD_ARGUMENT", `${name} is missing`);
  const tensor: Tensor = isTensor(input) ? input : engine.tensor(input as HostInput);
  if (tensor.dtype !== "float32")
    fail("UNSUPPORTED_DTYPE", `${name} has dtype ${show(tensor.dtype)}, expected float32`);
  if (shape) checkShape(fail, name, tensor.shape, shape);
  return tensor as Floats;
}

/** An index as a Tensor: itself, or an upload. */
export const indices = (engine: Engine, input: Input): Tensor => (isTensor(input) ? input : engine.index(input));

/** A handle on a graph: a second one on a Graph, or the first on a description. */
export const graphHandle = (engine: Engine, graph: GraphInput): Graph => engine.graph(graph as GraphSource);

/** A second handle on a tensor. */
export const another = <T extends Tensor>(tensor: T): T => tensor.reshape(tensor.shape) as T;

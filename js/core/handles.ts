// Tensors and graphs as users hold them: a slot in an engine's table, and what never changes about it.
import { DISPOSE } from "../shared/dispose.js";
import { StrewError } from "./error.js";
import { GRAPH_METHODS, TENSOR_METHODS } from "./generated/names.js";
import type { DType, NDArray, TypedArray } from "./types/index.js";

/** What handles need of their engine. */
export interface Keeper {
  call(op: string, a?: unknown, b?: unknown, c?: unknown, d?: unknown): unknown;
  read(tensor: Handle, out: unknown): TypedArray | Promise<TypedArray>;
  copyTo(tensor: Handle, buffer: unknown, at: unknown): void;
  release(handle: Handle, slot: number): void;
}

export let isHandle: (value: object) => value is Handle;
export let keeperOf: (handle: Handle) => Keeper;
/** -1 once disposed. */
export let slotOf: (handle: Handle) => number;

export class Handle {
  readonly #keeper: Keeper;
  #slot: number;

  static {
    isHandle = (value) => #slot in value;
    keeperOf = (handle) => {
      if (isHandle(Object(handle))) return handle.#keeper;
      throw new StrewError(
        "BAD_ARGUMENT",
        "a method of a Tensor or Graph was called on something else, such as a proxy of one",
      );
    };
    slotOf = (handle) => handle.#slot;
  }

  constructor(keeper: Keeper, slot: number) {
    this.#keeper = keeper;
    this.#slot = slot;
  }

  dispose(): void {
    const keeper = keeperOf(this);
    if (this.#slot >= 0) keeper.release(this, this.#slot);
    this.#slot = -1;
  }

  /** Also keeps frameworks such as Vue from wrapping a handle in a proxy. */
  get [Symbol.toStringTag](): string {
    return "StrewHandle";
  }

  [DISPOSE](): void {
    this.dispose();
  }
}

/** Each method is the call of that name, with the handle as its first argument. */
function defineMethods(prototype: Handle, names: readonly string[]): void {
  for (const name of names) {
    function value(this: Handle, a: unknown, b: unknown, c: unknown): unknown {
      return keeperOf(this).call(name, this, a, b, c);
    }
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}

export class Tensor extends Handle {
  declare readonly shape: readonly number[];
  declare readonly dtype: DType;

  static {
    defineMethods(Tensor.prototype, TENSOR_METHODS);
  }

  constructor(keeper: Keeper, slot: number, shape: number[], dtype: DType) {
    super(keeper, slot);
    this.shape = Object.freeze(shape);
    this.dtype = dtype;
  }

  async read(out?: TypedArray): Promise<NDArray> {
    const data = await keeperOf(this).read(this, out);
    return { data, shape: [...this.shape], dtype: this.dtype } as NDArray;
  }

  async item(): Promise<unknown> {
    const [keeper, { shape, dtype }] = [keeperOf(this), this];
    if (shape.some((length) => length !== 1)) {
      throw new StrewError(
        "SHAPE_MISMATCH",
        `item: the tensor has shape [${shape.join(", ")}], but must have one element`,
      );
    }
    if (dtype.startsWith("complex"))
      throw new StrewError("UNSUPPORTED_DTYPE", `item: the tensor is ${dtype}, but must be real`);
    if (!dtype.endsWith("float16")) return (await keeper.read(this, undefined))[0];
    // A read gives the bits of a 16-bit float, and not its value.
    const wide = keeper.call("cast", this, "float32") as Tensor;
    const value = wide.item();
    wide.dispose();
    return value;
  }

  copyTo(buffer: unknown, at?: unknown): void {
    keeperOf(this).copyTo(this, buffer, at);
  }

  override toString(): string {
    return `Tensor(${this.dtype}, [${this.shape.join(", ")}])`;
  }

  /** Without this, `x > 1` would be false and `x * 2` NaN, whatever x holds. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    const advice = "read its value with `await x.item()`, or use a method such as x.add(1) or x.gt(1)";
    throw new StrewError("BAD_ARGUMENT", `${this.toString()} was used as a number; ${advice}`);
  }
}

export class Graph extends Handle {
  declare readonly isBipartite: boolean;
  declare readonly numSrc: number;
  declare readonly numDst: number;
  declare readonly numEdges: number;

  static {
    defineMethods(Graph.prototype, GRAPH_METHODS);
  }

  constructor(keeper: Keeper, slot: number, facts: Pick<Graph, "isBipartite" | "numSrc" | "numDst" | "numEdges">) {
    super(keeper, slot);
    Object.assign(this, facts);
  }
}

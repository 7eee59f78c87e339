// What strew/train and strew/onnx need of an engine beyond its public API. The Rust side of it is src/web/grad.rs.
//
// Each entry point bundles its own copy of this file, so the key is a registered symbol.
import type { Engine, Tensor } from "./types/index.js";

export const INSIDE: unique symbol = Symbol.for("strew.inside");

/** The Rust side's own methods. Each that reads handles takes the engine's `Inside` first. */
export interface TapeCore {
  open_tape(): number;
  close_tape(): void;
  tape_length(): number;
  compute(inside: Inside, tensors: Tensor[]): void;
  vet(inside: Inside, tensors: Tensor[], isStep: boolean): [ok: Tensor<"bool">, witness: Tensor, ...Tensor[]];
  gradients(inside: Inside, value: Tensor, sources: Tensor[], start: number): (Tensor<"float32"> | undefined)[];
  outdated(inside: Inside, value: Tensor, sources: Tensor[], start: number): number | undefined;
  with_rule(
    inside: Inside,
    value: Tensor,
    inputs: Tensor[],
    start: number,
    rule: (g: never) => unknown,
  ): Tensor<"float32">;
}

export interface Inside {
  /** Calls the Rust side. If the engine is disposed, the error starts with `op`. */
  enter<T>(op: string, call: (core: TapeCore) => T): T;
  /** As `enter`, for tidying up: it also works on an engine that is disposed. */
  leave(call: (core: TapeCore) => void): void;
  /** The same values under a new identity, whose gradient passes on to `x`. */
  call<T extends Tensor>(op: "linked", x: T): T;
  /** `x` itself, unless any of the bool `flags` is true: then ARITHMETIC or INDEX_OUT_OF_RANGE, with this message. */
  call<T extends Tensor>(op: "guardSum" | "guardIndex", x: T, flags: Tensor, options: { message: string }): T;
  /** For each handle that `grad` has given its function, the caller's Tensor that has the same values. */
  readonly originals: WeakMap<object, Tensor>;
  readonly lifetimes: {
    /** As a scope, but when `body` returns, the handles that it made are given to the caller and not disposed. */
    collect<T>(body: () => T): [T, Set<{ dispose(): void }>];
    /** Has `callback` called when a handle is disposed. */
    watch(handle: object, callback: () => void): void;
  };
}

export const insideOf = (engine: Engine): Inside => (engine as unknown as Record<typeof INSIDE, Inside>)[INSIDE];

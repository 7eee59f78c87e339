// What strew/nn and strew/train need of an engine beyond its public API. Each entry point bundles its own copy of this
// file, so the key is a registered symbol.
import type { Engine, Graph } from "./types/index.js";

export const INSIDE: unique symbol = Symbol.for("strew.inside");

/** Is told of each call that has succeeded. */
export type Observer = (op: string, args: unknown[], result: unknown) => void;

export interface Inside {
  observer: Observer | undefined;
  /** The same edges in the order of their destinations. The graph remembers it. */
  call(op: "sortedEdges", graph: Graph): unknown;
  readonly lifetimes: {
    /** As a scope, but when `body` returns, the handles that it made are given to the caller and not disposed. */
    collect<T>(body: () => T): [T, Set<{ dispose(): void }>];
  };
}

export const insideOf = (engine: Engine): Inside => (engine as unknown as Record<typeof INSIDE, Inside>)[INSIDE];

/** Runs `body` with `observer` in place of the engine's present one. With none, no gradient passes through `body`. */
export function observed<T>(engine: Engine, observer: Observer | undefined, body: () => T): T {
  const inside = insideOf(engine);
  const before = inside.observer;
  inside.observer = observer;
  try {
    return body();
  } finally {
    inside.observer = before;
  }
}

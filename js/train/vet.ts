// The test that a step has to pass: its values are finite, and it has met no bad index.
//
// On wasm a step that fails it throws. On WebGPU the outcome stays on the GPU, which picks the new values or the old.
import type { Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import type { Floats } from "../nn/check.js";
import type { ParameterStore } from "../nn/index.js";

export interface Vetted {
  /** What to go on with, in place of the values that were given. */
  values: Floats[];
  /** The first of them, for the caller to read. It rejects if the step has failed. */
  witness: Floats;
  /** `next` if the step has passed, and else `old`. */
  pick(next: Floats, old: Floats | number): Floats;
}

/**
 * Tests `values`, and the entries that the loss has `replaced`, which get their old values back if the test fails.
 * Unless it `isStep`, that is all that happens then. Call it in a scope and a transaction.
 */
export function vet(store: ParameterStore, values: Floats[], replaced: Map<string, Tensor>, isStep: boolean): Vetted {
  const [{ engine }, changes] = [store, [...replaced]];
  const [inside, all] = [insideOf(engine), [...values, ...changes.map(([name]) => store.get(name))]];
  const [ok, witness, ...vetted] = inside.enter("step", (core) => core.vet(inside, all, isStep));
  for (const [i, [name, old]] of changes.entries()) {
    store.set(name, engine.where(ok, vetted[values.length + i] as Tensor, old));
  }
  return {
    values: vetted.slice(0, values.length) as Floats[],
    witness: witness as Floats,
    pick: (next, old) => engine.where(ok, next, old) as Floats,
  };
}

// Dropout, for layers and for models of the caller's own.
import type { Input, Tensor } from "../core/index.js";
import { type Floats, failing, floats, unexpected } from "./check.js";
import { entriesOf, type LiveEntries, liveEntriesOf } from "./entries.js";
import { FRACTION, readOptions } from "./options.js";
import type { ParameterStore } from "./store.js";

/** While the store is training, zeroes each value by `chance`, and scales the rest up to keep the mean. */
export function dropped(store: ParameterStore | undefined, x: Floats, chance: number): Floats {
  if (!(chance && store?.training)) return x;
  const [{ engine }, seed] = [store, (liveEntriesOf(store) as LiveEntries).nextSeed()];
  const isKept = engine.random(x.shape, { seed }).ge(chance);
  return x.mul(engine.where(isKept, chance < 1 ? 1 / (1 - chance) : 0, 0));
}

/** torch's dropout, drawn from the store's seed while it is `training`. Otherwise it gives a second handle on `x`. */
export function dropout(store: ParameterStore, x: Input, options: { p: number }): Tensor<"float32"> {
  const fail = failing("dropout");
  entriesOf(fail, store);
  const { p = unexpected(fail, "p", undefined, FRACTION[0]) } = readOptions(fail, options, { p: FRACTION });
  const { engine } = store;
  return engine.scope(() => {
    const given = floats({ engine, fail }, "x", x);
    // Unlike a reshape, this refuses another engine's tensor.
    return dropped(store, engine.broadcastTo(given, given.shape), p);
  });
}

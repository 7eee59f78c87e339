// An optimizer's state as Weights, which can be stored. docs/training.md describes the format.
import type { NDArray } from "../core/index.js";
import { type Fail, type Floats, isPlain, list, reading, unexpected } from "../nn/check.js";
import { describeArray, entriesOf } from "../nn/entries.js";
import type { ParameterStore, Weights } from "../nn/index.js";
import { NOT_NEGATIVE } from "../nn/options.js";
import { show } from "../shared/show.js";

/** It goes up with any change that an earlier reader would get wrong. */
const VERSION = 1;

/** What an optimizer remembers of one parameter. */
export interface State {
  /**
   * How many steps it has taken. It is a tensor, since on WebGPU the host does not know which were skipped.
   * Parameters that have always moved together share one.
   */
  steps: Floats;
  averages: Floats[];
}

/** What tells one kind of optimizer from another. */
export interface Kind {
  name: string;
  /** torch's name for each of a state's averages. */
  averages: string[];
}

const numbers = (values: readonly number[]): NDArray => ({
  data: Float64Array.from(values),
  shape: [values.length],
  dtype: "float64",
});

/** Every read begins before this returns, so later steps do not show in it. */
export async function saveState(
  fail: Fail,
  store: ParameterStore,
  kind: Kind,
  lr: number,
  states: Map<string, State>,
): Promise<Weights> {
  const entries = entriesOf(fail, store);
  const parts: [string, NDArray | Promise<NDArray>][] = [
    [`${kind.name}.version`, numbers([VERSION])],
    ["lr", numbers([lr])],
    ["random", numbers(entries.random())],
  ];
  for (const name of entries.names()) {
    const [{ shape = [], dtype } = {}, state] = [entries.describe(name), states.get(name)];
    if (!dtype?.includes("float") || entries.firstName(name) !== name) continue;
    parts.push([`shape.${name}`, numbers(shape)]);
    if (!state) continue;
    parts.push([`step.${name}`, state.steps.read()]);
    for (const [k, average] of state.averages.entries()) parts.push([`${kind.averages[k]}.${name}`, average.read()]);
  }
  return Object.fromEntries(await Promise.all(parts.map(async ([key, part]) => [key, await part])));
}

export interface Loaded {
  lr: number;
  random: [seed: number, draws: number];
  states: Map<string, State>;
}

/** Checks a saved state against the store, and uploads it. Call it in a scope. */
export function loadState(fail: Fail, store: ParameterStore, kind: Kind, saved: Weights): Loaded {
  if (!isPlain(saved)) unexpected(fail, "state", saved, "what an optimizer's stateDict resolves to");
  const [entries, left] = [entriesOf(fail, store), new Map(reading(fail, () => Object.entries(saved)))];
  const refuse = (why: string): never => fail("BAD_ARGUMENT", `the state ${why}`);

  /** An entry's values. There must be `shape` of them, and each must fit. */
  function take(key: string, shape: readonly number[] | undefined, fits: (value: number) => boolean): number[] {
    const array = left.get(key) ?? refuse(`has no ${show(key)}`);
    left.delete(key);
    const found = describeArray(fail, key, array);
    if (shape && `${found.shape}` !== `${shape}`)
      refuse(`has ${show(key)} of shape ${show(found.shape)}, expected ${show(shape)}`);
    const values = array.data as unknown as number[];
    if (!/^float(32|64)$/.test(found.dtype) || !values.every(fits)) refuse(`has a damaged ${show(key)}`);
    return values;
  }
  const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

  if (!left.has(`${kind.name}.version`)) {
    const other = [...left.keys()].find((key) => /^\w+\.version$/.test(key))?.split(".")[0];
    refuse(other ? `is that of ${other}, not of ${kind.name}` : "has no version, so it is no optimizer's");
  }
  const [version] = take(`${kind.name}.version`, [1], isCount);
  if (version !== VERSION) refuse(`has version ${version}, but this strew reads version ${VERSION}`);
  const [lr] = take("lr", [1], (value) => NOT_NEGATIVE[1](value, fail) !== undefined);
  const random = [...take("random", [2], isCount)] as Loaded["random"];

  const [states, counts, known] = [new Map<string, State>(), new Map<number, Floats>(), new Set<string>()];
  for (const name of [...left.keys()].flatMap((key) => (key.startsWith("shape.") ? [key.slice(6)] : []))) {
    const { shape } = entries.describe(name) ?? refuse(`is for ${show(name)}, which this store lacks`);
    const had = [...take(`shape.${name}`, undefined, isCount)];
    if (`${had}` !== `${shape}`) refuse(`is for a ${show(name)} of shape ${show(had)}, not ${show(shape)}`);
    known.add(entries.firstName(name));
    if (!left.has(`step.${name}`)) continue;
    const count = take(`step.${name}`, [], isCount)[0] as number;
    const steps = counts.get(count) ?? store.engine.full([], count);
    counts.set(count, steps);
    const averages = kind.averages.map((average) => {
      const least = average.endsWith("_sq") ? 0 : -Infinity;
      const values = take(`${average}.${name}`, shape, (value) => Number.isFinite(value) && value >= least);
      return store.engine.tensor(new Float32Array(values), { shape });
    });
    states.set(entries.firstName(name), { steps, averages });
  }
  if (left.size > 0) refuse(`has ${list([...left.keys()])}, which this optimizer would not use`);
  const others = store.names({ trainable: true }).filter((name) => !known.has(name) && !entries.mayBeBuffer(name));
  if (others.length > 0) refuse(`is not for ${list(others)}`);
  return { lr: lr as number, random, states };
}

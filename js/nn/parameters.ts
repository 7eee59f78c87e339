// A store of named tensors that may change: what layers are built on when they are new or are to be trained.

import type { Engine, Input, NDArray, Tensor } from "../core/index.js";
import { DISPOSE } from "../shared/dispose.js";
import { show } from "../shared/show.js";
import {
  another,
  checkEngine,
  checkShape,
  type Floats,
  failing,
  isPlain,
  isTensor,
  reading,
  unexpected,
} from "./check.js";
import { type Description, describeArray, isFloat, type LiveEntries, uploadFloats } from "./entries.js";
import { markTied, TIES, type Weights } from "./files/arrays.js";
import { Journal } from "./journal.js";
import { FLAG, listOf, numberThat, readOptions } from "./options.js";
import type { ParameterStore } from "./store.js";

interface Entry {
  readonly tensor: Tensor;
  /** A buffer is never trained, and a frozen entry is not for now. */
  readonly isBuffer: boolean;
  readonly isFrozen?: boolean;
  /** Whether the caller has listed it as a buffer, which no layer overrules. */
  readonly isListed?: boolean;
  /** Whether it came with a checkpoint, and neither a layer nor the caller has said if it is a buffer. */
  readonly mayBeBuffer?: boolean;
  /** What was known of it on the host. Its sample and digest go when it is set. */
  readonly known: Partial<Description>;
}

export interface ParametersOptions {
  /** A checkpoint's weights. Layers take their entries from it, and one that would make new entries needs `fresh`. */
  from?: Weights;
  /** Drives new entries and dropout: 0 by default. */
  seed?: number;
  /**
   * The entries of `from` that are never trained. A state_dict does not say which those are. Layers know their own, so
   * this is needed, if only as `[]`, once a loss uses a float entry of `from` that no layer has taken.
   */
  buffers?: readonly string[];
}

/** A further name of a tied entry is not. */
const isTrained = (entry?: Entry | string): boolean => typeof entry === "object" && !entry.isBuffer && !entry.isFrozen;

/** How many stores have been made. Each labels its values with its own number. */
let stores = 0;

/** Mixes each character of `text` into a 32-bit seed. */
function seedFor(seed: number, text: string): number {
  let hash = seed;
  for (const character of `..${text}..`) {
    hash = Math.imul(hash ^ (character.codePointAt(0) as number), 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  return hash >>> 0;
}

/** A layer that has no entries in the store is made new, as PyG initialises it. That needs PyG's size options. */
export function parameters(engine: Engine, options?: ParametersOptions): ParameterStore {
  const fail = failing("parameters");
  checkEngine(fail, engine);
  const {
    from,
    seed = 0,
    buffers,
  } = readOptions(fail, options, {
    from: [
      "what readSafetensors returns, or the weights of an awaited readCheckpoint",
      (value) => (isPlain(value) ? (value as Weights) : undefined),
    ],
    seed: ["a whole number below 2^32", (value) => numberThat(value, (n) => n >>> 0 === n)],
    buffers: ["a list of names", (value) => listOf(value, (name) => (typeof name === "string" ? name : undefined))],
  });

  /** A further name of a tied entry holds its first name. */
  const entries = new Journal<Entry | string>();
  /** While `replacedBy` runs: the name and old value of each entry that is set, in order. */
  let history: [string, Tensor][] | undefined;
  const storeNumber = stores++;
  let [dropoutSeed, draws, depth, isDisposed, mayCreate] = [seed, 0, 0, false, from === undefined];

  function open(): Journal<Entry | string> {
    return isDisposed ? fail("DISPOSED", "the store has been disposed") : entries;
  }

  function firstName(name: string): string {
    const found = open().get(name);
    return typeof found === "string" ? found : name;
  }

  const find = (name: string): Entry | undefined => open().get(firstName(name)) as Entry | undefined;

  const change = (name: string, fields: Partial<Entry>): void =>
    entries.set(firstName(name), { ...(find(name) as Entry), ...fields });

  /** Disposes of each value that has been replaced, or that came with a change which has been taken back. */
  function releaseUnused(): void {
    for (const [name, ...values] of entries.changes.splice(0)) {
      const present = isDisposed ? undefined : find(name)?.tensor;
      for (const { tensor } of values.filter((value) => typeof value === "object"))
        if (tensor !== present) tensor.dispose();
    }
  }

  function transaction<T>(body: () => T): T {
    const before = [open().changes.length, draws] as const;
    depth++;
    try {
      return body();
    } catch (error) {
      entries.undo(before[0]);
      draws = before[1];
      throw error;
    } finally {
      if (--depth === 0) releaseUnused();
    }
  }

  /** `make` gives a new handle. Call it in a transaction. */
  function put(name: string, make: () => Tensor, known?: Entry["known"]): void {
    const label = `${storeNumber} ${firstName(name)}`;
    const [tensor, old] = [engine.keep(engine.scope(() => make().detach({ label }))), find(name)];
    if (old) history?.push([firstName(name), old.tensor]);
    const isBuffer = old?.isBuffer ?? tensor.dtype !== "float32";
    change(name, { tensor, isBuffer, known: known ?? { isLoaded: old?.known.isLoaded } });
  }

  function get(name: string): Floats {
    const { tensor } = find(name) ?? fail("BAD_ARGUMENT", `there is no entry ${show(name)}`);
    return another(tensor) as Floats;
  }

  function set(name: string, value: Input, options?: object): void {
    if (typeof name !== "string") unexpected(fail, "name", name, "a string");
    const [old, { trainable }] = [find(name)?.tensor, readOptions(fail, options, { trainable: FLAG })];
    transaction(() => {
      put(name, () => {
        const given: Tensor = isTensor(value) ? value : engine.tensor(value);
        if (old) checkShape(fail, name, given.shape, old.shape);
        const dtype = old?.dtype ?? (isFloat(given.dtype) ? "float32" : given.dtype);
        if (dtype === "float32" && !isFloat(given.dtype))
          fail("UNSUPPORTED_DTYPE", `${name} takes floats, not ${given.dtype}`);
        return engine.cast(given, dtype);
      });
      if (trainable !== undefined) freeze(name, [name], !trainable);
    });
  }

  /** `names` are those that the caller means by `prefix`. One that is named in full is thereby known to be no buffer. */
  function freeze(prefix: string, names: string[], isFrozen: boolean): void {
    if (!isFrozen && names.every((name) => find(name)?.isBuffer))
      fail("BAD_ARGUMENT", `${show(prefix)} has only buffers, which are never trained`);
    for (const name of names) change(name, { isFrozen, ...(name === prefix && { mayBeBuffer: false }) });
  }

  function setTrainable(prefix: string, trainable: boolean): void {
    if (typeof prefix !== "string") unexpected(fail, "prefix", prefix, "a string");
    if (typeof trainable !== "boolean") unexpected(fail, "trainable", trainable, FLAG[0]);
    const names = [...(find(prefix) ? [prefix] : []), ...entries.names(prefix.replace(/([^.])$/, "$1."))];
    if (names.length === 0) fail("BAD_ARGUMENT", `no entry has the prefix ${show(prefix)}`);
    transaction(() => freeze(prefix, names, !trainable));
  }

  function dispose(): void {
    for (const name of entries.names()) entries.set(name, name);
    isDisposed = true;
    releaseUnused();
  }

  const live: LiveEntries = {
    names: (prefix) => open().names(prefix),
    describe(name) {
      const entry = find(name);
      return entry && { dtype: entry.tensor.dtype, ...entry.known, shape: entry.tensor.shape };
    },
    take(name, isBuffer) {
      change(name, { isBuffer: isBuffer || !!find(name)?.isListed, mayBeBuffer: false });
      return () => get(name);
    },
    building(isFresh, body) {
      const before = mayCreate;
      mayCreate ||= isFresh;
      try {
        return transaction(body);
      } finally {
        mayCreate = before;
      }
    },
    mayCreate: () => mayCreate,
    create: (name, shape, start) =>
      put(name, () => start(engine, shape, seedFor(seed, name)), { sample: start.sample }),
    tie(name, first) {
      // A file may have tied either already, and in the other direction.
      const [entry, roots] = [find(first) as Entry, [firstName(name), firstName(first)]];
      const isListed = find(name)?.isListed;
      for (const other of [name, ...live.names().filter((other) => roots.includes(firstName(other)))])
        entries.set(other, first);
      entries.set(first, isListed ? { ...entry, isListed, isBuffer: true } : entry);
    },
    firstName,
    mayBeBuffer: (name) => !!find(name)?.mayBeBuffer,
    nextSeed: () => seedFor(~dropoutSeed, String(draws++)),
    random(next) {
      if (next) [dropoutSeed, draws] = next;
      return [dropoutSeed, draws];
    },
    transaction,
    replacedBy(body) {
      const [outer, own] = [history, [] as [string, Tensor][]];
      history = own;
      try {
        return [body(), new Map(own.filter(([name]) => find(name)).reverse())];
      } finally {
        history = outer;
        for (const change of own) outer?.push(change);
      }
    },
  };
  const store = {
    engine,
    training: false,
    names(options?: object): string[] {
      const { trainable } = readOptions(fail, options, { trainable: FLAG });
      return live.names().filter((name) => !trainable || isTrained(entries.get(name)));
    },
    get,
    set,
    setTrainable,
    async stateDict(): Promise<Weights> {
      const firsts = new Map(live.names().map((name) => [name, firstName(name)]));
      const read = async (name: string): Promise<[string, NDArray]> => [
        name,
        await (find(name) as Entry).tensor.read(),
      ];
      const arrays = new Map(await Promise.all([...firsts.keys()].map(read)));
      for (const [name, first] of firsts) {
        if (name !== first) markTied(arrays.get(name) as NDArray, arrays.get(first) as NDArray);
      }
      return Object.fromEntries(arrays);
    },
    dispose,
    [DISPOSE]: dispose,
    [Symbol.for("strew.entries")]: live,
  };

  reading(fail, () =>
    transaction(() => {
      const firsts = new Map<object | undefined, string>();
      for (const [name, entry] of Object.entries(from ?? {})) {
        const described = describeArray(fail, name, entry);
        // The caller's array may change after this call.
        const digest = described.digest?.() as number;
        const known = { ...described, digest: () => digest };
        put(name, () => (isFloat(known.dtype) ? uploadFloats(engine, entry) : engine.tensor(entry)), known);
        change(name, { mayBeBuffer: buffers === undefined });
        // Two copies of a tied tensor stay tied unless the caller has changed one.
        const first = firsts.get(TIES.get(entry));
        const original = first === undefined ? undefined : find(first)?.known;
        const isCopy = original?.digest?.() === digest && `${original.shape}` === `${known.shape}`;
        if (first !== undefined && isCopy) entries.set(name, first);
        else if (TIES.has(entry)) firsts.set(TIES.get(entry), name);
      }
      for (const name of buffers ?? []) {
        if (!find(name)) fail("BAD_ARGUMENT", `buffers has ${show(name)}, which is no entry of from`);
        change(name, { isListed: true, isBuffer: true });
      }
    }),
  );
  return store as unknown as ParameterStore;
}

// A store of named tensors that may change: what layers are built on when they are new or are to be trained.
import { DISPOSE } from "../core/dispose.js";
import type { Engine, Input, NDArray, Tensor } from "../core/index.js";
import { show } from "../core/show.js";
import type { Usable } from "../core/types/platform.js";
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
import { TIES, type Weights } from "./files/arrays.js";
import { list } from "./module.js";
import { FLAG, numberThat, readOptions } from "./options.js";

/** Named tensors that may change. Layers built on it use its present values in every `forward`. It outlives any scope. */
export interface ParameterStore extends Usable {
  readonly engine: Engine;
  /** While true, dropout drops and batch norm uses and tracks the batch's statistics. Starts false. */
  training: boolean;
  /** With `trainable`, only those that an optimizer changes: no buffers, such as running means. */
  names(options?: { trainable?: boolean }): string[];
  /** A new handle on the present value. Call it inside the loss: each step replaces the value. */
  get(name: string): Tensor<"float32">;
  /** Replaces a value with one of the same shape, or adds a trainable one of the caller's own. */
  set(name: string, value: Input): void;
  /** With PyG's keys, shapes and dtypes (floats as float32), so that `load_state_dict` takes it strictly. */
  stateDict(): Promise<Weights>;
  dispose(): void;
}

interface Entry {
  readonly tensor: Tensor;
  readonly isTrainable: boolean;
  /** Whether a layer has taken it. */
  readonly isTaken?: boolean;
  /** What was known of it on the host. Its sample and digest go when it is set. */
  readonly known: Partial<Description>;
}

/** What torch's wrappers, Lightning and training scripts put before every key of a model. */
const WRAPPERS = /^(?:(?:module|_orig_mod|model|net|\w*state(?:_dict)?)\.)+$/;

/** Mixes each character of `text` into a 32-bit seed. */
function seedFor(seed: number, text: string): number {
  let hash = seed;
  for (const character of `..${text}..`) {
    hash = Math.imul(hash ^ (character.codePointAt(0) as number), 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  return hash >>> 0;
}

/**
 * With `from`, layers take their entries from it. A layer that has none there at all is made new, as PyG initialises
 * it, from `seed` (default 0): that needs PyG's size options. `seed` also drives dropout.
 * Entries that no layer takes stay, trainable if float.
 */
export function parameters(engine: Engine, options?: { from?: Weights; seed?: number }): ParameterStore {
  const fail = failing("parameters");
  checkEngine(fail, engine);
  const { from = {}, seed = 0 } = readOptions(fail, options, {
    from: [
      "what readSafetensors returns, or the weights of an awaited readCheckpoint",
      (value) => (isPlain(value) ? (value as Weights) : undefined),
    ],
    seed: ["a whole number below 2^32", (value) => numberThat(value, (n) => n >>> 0 === n)],
  });

  /** A further name of a tied entry holds its first name. */
  let entries = new Map<string, Entry | string>();
  /** Each tensor that is an entry's value, or was one when a transaction that is still open began. */
  const held = new Set<Tensor>();
  const origins = new WeakMap<object, [string, Tensor]>();
  let [draws, depth, isDisposed] = [0, 0, false];

  function open(): Map<string, Entry | string> {
    return isDisposed ? fail("DISPOSED", "the store has been disposed") : entries;
  }

  function firstName(name: string): string {
    const found = open().get(name);
    return typeof found === "string" ? found : name;
  }

  const find = (name: string): Entry | undefined => open().get(firstName(name)) as Entry | undefined;

  function releaseUnused(): void {
    const used = new Set([...entries.values()].map((entry) => (entry as Entry).tensor));
    for (const tensor of held) if (!used.has(tensor) && held.delete(tensor)) tensor.dispose();
  }

  function transaction<T>(body: () => T): T {
    const before = [new Map(open()), draws] as const;
    depth++;
    try {
      return body();
    } catch (error) {
      if (!isDisposed) [entries, draws] = before;
      throw error;
    } finally {
      if (--depth === 0) releaseUnused();
    }
  }

  /** `make` gives a new handle. */
  function put(name: string, make: () => Tensor, known?: Entry["known"]): void {
    const [tensor, old] = [engine.keep(engine.scope(make)), find(name)];
    held.add(tensor);
    const isTrainable = old?.isTrainable ?? tensor.dtype === "float32";
    entries.set(firstName(name), { ...old, tensor, isTrainable, known: known ?? { isLoaded: old?.known.isLoaded } });
    if (old && depth === 0 && held.delete(old.tensor)) old.tensor.dispose();
  }

  function get(name: string): Floats {
    const { tensor, isTrainable } = find(name) ?? fail("BAD_ARGUMENT", `there is no entry ${show(name)}`);
    const handle = another(tensor) as Floats;
    if (isTrainable) origins.set(handle, [firstName(name), tensor]);
    return handle;
  }

  function set(name: string, value: Input): void {
    if (typeof name !== "string") unexpected(fail, "name", name, "a string");
    const old = find(name)?.tensor;
    put(name, () => {
      const given: Tensor = isTensor(value) ? value : engine.tensor(value);
      if (old) checkShape(fail, name, given.shape, old.shape);
      const dtype = old?.dtype ?? (isFloat(given.dtype) ? "float32" : given.dtype);
      if (dtype === "float32" && !isFloat(given.dtype))
        fail("UNSUPPORTED_DTYPE", `${name} takes floats, not ${given.dtype}`);
      return engine.cast(given, dtype);
    });
  }

  function dispose(): void {
    [entries, isDisposed] = [new Map(), true];
    releaseUnused();
  }

  const live: LiveEntries = {
    names: () => [...open().keys()],
    describe(name) {
      const entry = find(name);
      return entry && { dtype: entry.tensor.dtype, ...entry.known, shape: entry.tensor.shape };
    },
    take(name, isBuffer) {
      entries.set(firstName(name), { ...(find(name) as Entry), isTrainable: !isBuffer, isTaken: true });
      return () => get(name);
    },
    checkNew(fail, prefix) {
      if (prefix.endsWith(".")) unexpected(fail, "prefix", prefix, "one with no dot at its end");
      const fitting = new Map<string, boolean | undefined>();
      for (const name of live.names()) {
        const [at, { known, isTaken }] = [name.indexOf(`.${prefix}.`), find(name) as Entry];
        const longer = name.slice(0, at + 1) + prefix;
        if (known.isLoaded && WRAPPERS.test(name.slice(0, at + 1))) fitting.set(longer, fitting.get(longer) || isTaken);
      }
      const free = [...fitting.keys()].filter((longer) => !fitting.get(longer));
      if (free.length > 0)
        fail("BAD_ARGUMENT", `no entry has the prefix ${show(prefix)}. These prefixes would fit: ${list(free)}`);
    },
    create: (name, shape, start) =>
      put(name, () => start(engine, shape, seedFor(seed, name)), { sample: start.sample }),
    tie(name, first) {
      // A file may have tied either already, and in the other direction.
      const [entry, roots] = [find(first) as Entry, [firstName(name), firstName(first)]];
      for (const other of [name, ...live.names().filter((other) => roots.includes(firstName(other)))])
        entries.set(other, first);
      entries.set(first, entry);
    },
    originOf(handle) {
      const [name, tensor] = origins.get(handle) ?? [];
      return name === undefined ? undefined : [name, find(name)?.tensor === tensor];
    },
    nextSeed: () => seedFor(~seed, String(draws++)),
    transaction,
  };
  const store = {
    engine,
    training: false,
    names(options?: object): string[] {
      const { trainable } = readOptions(fail, options, { trainable: FLAG });
      return live.names().filter((name) => !trainable || (entries.get(name) as Entry).isTrainable);
    },
    get,
    set,
    async stateDict(): Promise<Weights> {
      const read = async (name: string): Promise<[string, NDArray]> => [
        name,
        await (find(name) as Entry).tensor.read(),
      ];
      return Object.fromEntries(await Promise.all(live.names().map(read)));
    },
    dispose,
    [DISPOSE]: dispose,
    [Symbol.for("strew.entries")]: live,
  };

  reading(fail, () =>
    transaction(() => {
      const firsts = new Map<object | undefined, string>();
      for (const [name, entry] of Object.entries(from)) {
        const described = describeArray(fail, name, entry);
        // The caller's array may change after this call.
        const digest = described.digest?.() as number;
        const known = { ...described, digest: () => digest };
        put(name, () => (isFloat(known.dtype) ? uploadFloats(engine, entry) : engine.tensor(entry)), known);
        // Two copies of a tied tensor stay tied unless the caller has changed one.
        const first = firsts.get(TIES.get(entry));
        if (first !== undefined && find(first)?.known.digest?.() === digest) entries.set(name, first);
        else if (TIES.has(entry)) firsts.set(TIES.get(entry), name);
      }
    }),
  );
  return store as unknown as ParameterStore;
}

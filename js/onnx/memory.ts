// Remembers the work that depends only on integer inputs, sizes and weights.
//
// Each integer input has a *store*, which lasts as long as its Tensor or Graph. A piece of work is kept in the store of the
// latest input that it depends on.
import type { Engine, Graph, Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import type { Item, Origin, Value } from "./value.js";

export interface Entry {
  /** That of its first result. */
  origin: Origin;
  /** Its results, if they are kept. */
  values?: Value[];
  /** What a read gave. */
  items?: Item[];
}

/** What a call has read of values that depend on floats, by the turn of each read. */
export type Reads = Map<string, Pick<Entry, "items">>;

export class Store {
  readonly entries = new Map<string, Entry>();
  /** The stores of the sizes that its input has been run with. Its entries refer to theirs. */
  readonly sizes = new Map<string, Store>();

  /** Host arrays have no lifetime that tensors could share, so their stores keep only what was read. */
  constructor(
    readonly id: number,
    public keepsTensors: boolean,
  ) {}

  release(): void {
    this.keepsTensors = false;
    for (const entry of this.entries.values()) forget(entry);
  }
}

export function forget(entry: Entry): void {
  for (const { tensor } of entry.values ?? []) tensor?.dispose();
  entry.values = undefined;
}

/** How many host arrays and sets of sizes have a store, and how many bytes the copies of those arrays may have. */
const [MOST_ARRAYS, MOST_BYTES] = [64, 64 << 20];

export class Memory {
  #ids = 1;
  readonly #ofHandles = new WeakMap<Tensor | Graph, Store>();
  /** Weak, so that a handle that is never disposed takes its store with it. */
  readonly #stores = new Set<WeakRef<Store>>();
  readonly #collected = new FinalizationRegistry<WeakRef<Store>>((store) => this.#stores.delete(store));
  readonly #lastReads = new WeakMap<Tensor, { inputs: WeakRef<object>[]; reads: Reads }>();
  /** Latest first. */
  #ofArrays: { name: string; data: Int32Array; store: Store }[] = [];

  constructor(readonly engine: Engine) {}

  /** The first of `count` new ids. */
  newIds(count = 1): number {
    this.#ids += count;
    return this.#ids - count;
  }

  ofHandle(handle: Tensor | Graph): Store {
    const known = this.#ofHandles.get(handle);
    if (known) return known;
    const store = new Store(this.newIds(), true);
    const weak = new WeakRef(store);
    this.#ofHandles.set(handle, store);
    this.#stores.add(weak);
    this.#collected.register(store, weak);
    insideOf(this.engine).lifetimes.watch(handle, () => weak.deref()?.release());
    return store;
  }

  /** `data` is not changed later. Arrays with the same `name` and contents share a store. */
  ofArray(name: string, data: Int32Array): Store {
    const isEqual = (other: Int32Array): boolean =>
      other.length === data.length && other.every((item, at) => item === data[at]);
    const known = this.#ofArrays.find((other) => other.name === name && isEqual(other.data));
    const latest = known ?? { name, data, store: new Store(this.newIds(), false) };
    let bytes = 0;
    const others = this.#ofArrays.filter((other, at) => {
      bytes += other.data.byteLength;
      return other !== latest && at < MOST_ARRAYS && bytes <= MOST_BYTES;
    });
    this.#ofArrays = [latest, ...others];
    return latest.store;
  }

  /** The store of a call's sizes. It lasts as long as any of the stores of the call's `inputs`. */
  ofSizes(name: string, inputs: Store[]): Store {
    const oldest = inputs.filter(({ sizes }) => sizes.has(name)).sort((a, b) => a.id - b.id)[0];
    const store = oldest?.sizes.get(name) ?? this.ofArray(name, new Int32Array());
    for (const { sizes } of inputs) if (!sizes.has(name)) sizes.set(name, store);
    return store;
  }

  /** A float Tensor remembers the reads of the last call that had it as its first float input. */
  readsOf(floats: (Tensor | undefined)[], stores: Store[]): Reads {
    if (!floats[0] || floats.includes(undefined)) return new Map();
    const [inputs, last] = [[...floats, ...stores], this.#lastReads.get(floats[0])];
    if (last?.inputs.every((input, at) => input.deref() === inputs[at])) return last.reads;
    const reads: Reads = new Map();
    this.#lastReads.set(floats[0], { inputs: inputs.map((input) => new WeakRef(input as object)), reads });
    return reads;
  }

  release(): void {
    for (const store of this.#stores) store.deref()?.release();
    this.#stores.clear();
    this.#ofArrays = [];
  }
}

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

export class Store {
  readonly entries = new Map<string, Entry>();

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

  release(): void {
    for (const store of this.#stores) store.deref()?.release();
    this.#stores.clear();
    this.#ofArrays = [];
  }
}

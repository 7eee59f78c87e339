// Where a layer's entries come from: what a layer needs of its source, and the source that plain Weights make.
import type { Engine, NDArray, Tensor } from "../core/index.js";
import { isRecord } from "../shared/show.js";
import { type Fail, type Floats, reading, unexpected } from "./check.js";
import type { Weights } from "./files/index.js";

/** Gives an entry's present value. The caller does not dispose of it, and is inside a scope. */
export type Parameter = () => Floats;
/** Makes the first value of a new entry. */
export type Start = ((engine: Engine, shape: number[], seed: number) => Floats) & Pick<Description, "sample">;

export interface Description {
  readonly shape: readonly number[];
  readonly dtype: string;
  /** Whether it came with a checkpoint. */
  readonly isLoaded?: boolean;
  /** The first two values, as stored, if the host knows them. A 16-bit float is its bits. */
  readonly sample?: ArrayLike<number | bigint>;
  /** A hash of all the values, if they came with a checkpoint and have not changed. */
  readonly digest?: () => number;
}

export interface Entries {
  /** Those that start with `prefix`. */
  names(prefix?: string): string[];
  describe(name: string): Description | undefined;
  /** A buffer is an entry that is not trained. */
  take(name: string, isBuffer: boolean): Parameter;
}

/** The entries of a ParameterStore, which may change. */
export interface LiveEntries extends Entries {
  /** As `transaction`, for building a layer. With `isFresh`, it and the layers built inside it may make new entries. */
  building<T>(isFresh: boolean, body: () => T): T;
  /** False on a store that was made from a checkpoint, except while a fresh layer is built. */
  mayCreate(): boolean;
  create(name: string, shape: number[], start: Start): void;
  /** Makes `name` another name of `first`. */
  tie(name: string, first: string): void;
  /** The name that an entry is trained under, which is another if it is tied. */
  firstName(name: string): string;
  /** Whether an entry came with a checkpoint, and neither a layer nor the caller has said if it is a buffer. */
  mayBeBuffer(name: string): boolean;
  /** A seed for dropout, which is new each time. */
  nextSeed(): number;
  /** What those seeds come from. With `next`, it is replaced. */
  random(next?: [seed: number, draws: number]): [seed: number, draws: number];
  /** If `body` throws, the store is put back as it was. */
  transaction<T>(body: () => T): T;
  /** Gives the result of `body`, and the first value of each entry that it has replaced. Call it in a transaction. */
  replacedBy<T>(body: () => T): [T, Map<string, Tensor>];
}

/** The key of a store's `LiveEntries`. It is registered, because strew/train has its own copy of this file. */
export const liveEntriesOf = (store: unknown): LiveEntries | undefined =>
  (store as Record<symbol, LiveEntries> | null | undefined)?.[Symbol.for("strew.entries")];

export const entriesOf = (fail: Fail, store: unknown): LiveEntries =>
  reading(fail, () => liveEntriesOf(store)) ?? unexpected(fail, "parameters", store, "what parameters() returns");

export const isFloat = (dtype: string): boolean => /^b?float/.test(dtype);

function hashOf({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  let hash = 0;
  for (let at = 0; at < byteLength; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return hash;
}

export function describeArray(fail: Fail, name: string, entry: NDArray | undefined): Description {
  if (!isRecord(entry) || !Array.isArray(entry.shape) || !ArrayBuffer.isView(entry.data)) {
    return unexpected(fail, name, entry, "{data, shape, dtype}");
  }
  const { data, shape, dtype } = entry;
  return { shape, dtype, isLoaded: true, sample: data.slice(0, 2), digest: () => hashOf(data) };
}

/** Uploads a float entry as float32. */
export function uploadFloats(engine: Engine, entry: NDArray): Floats {
  // This rounds as a cast would, and halves the upload.
  if (entry.data instanceof Float64Array) return engine.tensor(new Float32Array(entry.data), { shape: entry.shape });
  const uploaded = engine.tensor(entry);
  return uploaded.dtype === "float32" ? (uploaded as Floats) : engine.cast(uploaded, "float32");
}

/** Uploads each entry that is taken, and gives it to `own`. Tied entries, which are one array, give one tensor. */
export function fixedEntries(
  engine: Engine,
  fail: Fail,
  weights: Weights,
  own: (tensor: Floats) => Parameter,
): Entries {
  if (!isRecord(weights)) unexpected(fail, "weights", weights, "what readSafetensors or parameters returns");
  const [names, uploaded] = [Object.keys(weights), new Map<NDArray, Parameter>()];
  return {
    names: (prefix = "") => names.filter((name) => name.startsWith(prefix)),
    describe: (name) => (Object.hasOwn(weights, name) ? describeArray(fail, name, weights[name]) : undefined),
    take(name) {
      const entry = weights[name] as NDArray;
      const parameter = uploaded.get(entry) ?? own(uploadFloats(engine, entry));
      uploaded.set(entry, parameter);
      return parameter;
    },
  };
}

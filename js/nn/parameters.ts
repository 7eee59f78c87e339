// The entries of a state_dict under one prefix, as a layer takes them.
import type { Engine, NDArray, Tensor } from "../core/index.js";
import { isRecord, show } from "../core/show.js";
import { checkShape, type Fail } from "./check.js";
import type { Weights } from "./safetensors.js";

export type Floats = Tensor<"float32">;
type Shape = readonly (number | string)[];

const FLOAT_DTYPES = ["float32", "float64", "float16", "bfloat16"];
const MAX_LISTED = 40;

const list = (names: string[]) =>
  names.slice(0, MAX_LISTED).map(show).join(", ") + (names.length > MAX_LISTED ? ", …" : "");

/** "a.b.weight" gives "a" and "a.b". */
function prefixesOf(name: string): string[] {
  const parts = name.split(".", MAX_LISTED);
  return parts.slice(1).map((_, i) => parts.slice(0, i + 1).join("."));
}

export class Parameters {
  readonly #engine: Engine;
  readonly #weights: Weights;
  readonly #fail: Fail;
  readonly #start: string;
  readonly #unused: Set<string>;
  readonly #uploaded = new Map<NDArray, Floats>();
  readonly #prefixes: () => string;

  constructor(engine: Engine, weights: Weights, prefix: string, fail: Fail) {
    if (!isRecord(weights)) fail("BAD_ARGUMENT", `weights is ${show(weights)}, expected what readSafetensors returns`);
    if (typeof prefix !== "string") fail("BAD_ARGUMENT", `prefix is ${show(prefix)}, expected a string`);
    const names = Object.keys(weights);
    this.#engine = engine;
    this.#weights = weights;
    this.#fail = fail;
    this.#start = prefix && `${prefix}.`;
    this.#unused = new Set(names.filter((name) => name.startsWith(this.#start)));
    this.#prefixes = () => `The prefixes are ${list([...new Set(names.flatMap(prefixesOf))].sort()) || 'only ""'}`;
    if (this.#unused.size === 0) fail("BAD_ARGUMENT", `no entry has the prefix ${show(prefix)}. ${this.#prefixes()}`);
  }

  has(suffix: string): boolean {
    return this.#unused.has(this.#start + suffix);
  }

  /** Uploads an entry as float32, if it is there. Tied entries, which are one array, give one tensor. */
  optional(suffix: string, shape: Shape): Floats | undefined {
    const name = this.#start + suffix;
    if (!this.#unused.delete(name)) return undefined;
    const entry = this.#weights[name] as NDArray;
    if (!isRecord(entry) || !Array.isArray(entry.shape) || !ArrayBuffer.isView(entry.data)) {
      this.#fail("BAD_ARGUMENT", `${name} is ${show(entry)}, expected {data, shape, dtype}`);
    }
    checkShape(this.#fail, name, entry.shape, shape);
    if (!FLOAT_DTYPES.includes(entry.dtype)) {
      this.#fail("UNSUPPORTED_DTYPE", `${name} has dtype ${show(entry.dtype)}, expected a float`);
    }
    const tensor = this.#uploaded.get(entry) ?? this.#upload(entry);
    this.#uploaded.set(entry, tensor);
    return tensor;
  }

  #upload(entry: NDArray): Floats {
    // Only a wasm engine could cast float64.
    if (entry.data instanceof Float64Array)
      return this.#engine.tensor(new Float32Array(entry.data), { shape: entry.shape });
    const uploaded = this.#engine.tensor(entry);
    return uploaded.dtype === "float32" ? (uploaded as Floats) : this.#engine.cast(uploaded, "float32");
  }

  required(suffix: string, shape: Shape): Floats {
    const found = this.optional(suffix, shape);
    if (found) return found;
    const others = list(Object.keys(this.#weights).filter((name) => name.startsWith(this.#start)));
    const missing = show(this.#start + suffix);
    return this.#fail("BAD_ARGUMENT", `there is no entry ${missing}, only ${others}. ${this.#prefixes()}`);
  }

  /** Passes over the entries of a submodule that the caller runs. */
  leave(submodule: string): void {
    for (const name of this.#unused) if (name.startsWith(`${this.#start}${submodule}.`)) this.#unused.delete(name);
  }

  /** An entry left over means a constructor option that the layer lacks, and so a wrong answer. */
  checkAllUsed(): void {
    if (this.#unused.size === 0) return;
    this.#fail(
      "BAD_ARGUMENT",
      `this layer would not use ${list([...this.#unused])}; was it trained with an unsupported option?`,
    );
  }
}

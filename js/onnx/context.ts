// What an op is given: the engine, and the ways between values, tensors and the host.
import type { Engine, Input, Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import { another } from "../nn/check.js";
import { refuse } from "../nn/files/errors.js";
import type { Entry, Memory, Reads, Store } from "./memory.js";
import {
  converted,
  countOf,
  heldAs,
  type Item,
  isSame,
  itemsOf,
  type Kind,
  misfit,
  moved,
  onEngine,
  type Shape,
  type Value,
} from "./value.js";

/** Thrown by an op that needs values which are still on the engine. */
export const WAITING = Symbol("waiting");

/** The most elements that are read back as sizes or the like. */
const LONGEST_READ = 1 << 16;

/** One call of a model. It may take several attempts, with reads between them. */
export class Context {
  /** That of the node that is running. */
  label = "";
  /** The reads that this attempt has begun. Undefined if the caller cannot wait. */
  reads: Promise<void>[] | undefined;
  /** The entries that this attempt has given tensors to. */
  added: Entry[] = [];
  readonly engine: Engine;
  /** The stores of the inputs, by id. That of the sizes has 0. */
  readonly stores = new Map<number, Store>();
  /** While a model loads, nothing is read. */
  isLoading = false;
  /** The float inputs that are Tensors, with undefined for one from the host. */
  readonly floatInputs: (Tensor | undefined)[] = [];
  /** What has been read of values that depend on floats. */
  #passing: Reads | undefined;

  constructor(readonly memory: Memory) {
    this.engine = memory.engine;
  }

  /** The elements of a value in its `own` shape, which the engine's ops broadcast. */
  core(value: Value): Tensor {
    const { items, own, dtype, tensor, lead = 0, isSaturated } = value;
    if (isSaturated) refuse("ARITHMETIC", "an input has the least or greatest int64, but integers must fit in 32 bits");
    if (tensor) return moved(tensor, 0, lead);
    const [data, options] = [(items as Item[]).map((item) => plain(item)), { dtype: heldAs(dtype) }];
    return data.length === 1
      ? this.engine.full(own, data[0] as number, options)
      : this.engine.tensor({ data, shape: own, ...options });
  }

  /** As `core`, but one item is given as a plain number. */
  operand(value: Value): Input {
    return value.items?.length === 1 && value.dtype !== "bool" ? plain(value.items[0] as Item) : this.core(value);
  }

  /** The whole of a value. */
  tensor(value: Value): Tensor {
    return isSame(value.own, value.shape) ? this.core(value) : this.core(value).broadcastTo(value.shape);
  }

  floats(value: Value): Tensor<"float32"> {
    if (value.dtype !== "float32") refuse("UNSUPPORTED_DTYPE", `an input is ${value.dtype}, but must be a float`);
    return this.tensor(value) as Tensor<"float32">;
  }

  /** `x` itself, unless any of `flags` is true. */
  guard<T extends Tensor>(x: T, flags: Tensor, problem: string, call: "guardSum" | "guardIndex" = "guardSum"): T {
    return insideOf(this.engine).call(call, x, flags, { message: `${this.label}: ${problem}` });
  }

  /** Integers that were worked out in 32 bits. `rough` is the same work in floats, which shows if they have wrapped. */
  exact(wrapped: Tensor, dtype: Kind, rough: () => Tensor): Tensor {
    if (dtype !== "int64") return wrapped.cast(dtype).cast(heldAs(dtype));
    const isNear = rough()
      .sub(wrapped.cast("float32"))
      .abs()
      .lt(2 ** 30);
    return this.guard(wrapped, isNear.not(), "an int64 does not fit in the 32 bits that strew works in");
  }

  /**
   * An index into `size` places. WebGPU finds a bad entry late, when the engine no longer knows the node, so there it
   * is checked here too.
   */
  index(value: Value, size: number, shape: Shape = value.shape): Tensor {
    if (heldAs(value.dtype) !== "int32") refuse("UNSUPPORTED_DTYPE", `an index is ${value.dtype}`);
    const check = (): Value[] => {
      const [index, problem] = [this.tensor(value), `an index is outside [${-size}, ${size})`];
      return [onEngine(this.guard(index, index.lt(-size).or(index.ge(size)), problem, "guardIndex"), value.dtype)];
    };
    const isLate = this.engine.backend === "webgpu";
    return this.tensor(isLate ? (this.remember(`index ${size}`, [value], check)[0] as Value) : value).reshape(shape);
  }

  #entry(tag: string | number, inputs: (Value | undefined)[], results: number): [Entry, Store] | undefined {
    let [key, owner] = [`${tag}`, 0];
    for (const value of inputs) {
      if (value && !value.items && !value.origin) return undefined;
      key += value
        ? `|${value.items ? [value.dtype, ...value.items] : value.origin?.id};${value.own};${value.shape}`
        : "|";
      owner = Math.max(owner, value?.origin?.owner ?? 0);
    }
    const store = this.stores.get(owner) as Store;
    const entry = store.entries.get(key) ?? { origin: { id: this.memory.newIds(results), owner } };
    store.entries.set(key, entry);
    return [entry, store];
  }

  /**
   * The results of `make`, which depend only on `tag` and `inputs`. Unless those depend on a float input, an earlier
   * call's may serve. Rows of floats are not kept: they may be large, and would keep their ops from fusing.
   */
  remember(tag: string | number, inputs: (Value | undefined)[], make: () => Value[], results = 1): Value[] {
    const [entry, store] = (inputs.some((value) => value?.tensor) && this.#entry(tag, inputs, results)) || [];
    if (entry?.values) return entry.values;
    const made = make();
    const known = entry ?? (made.some(({ tensor }) => tensor) ? this.#entry(tag, inputs, results)?.[0] : undefined);
    const values = made.map((value, at) => {
      // A value that is passed on unchanged is still the same one.
      const origin = inputs.includes(value) ? value.origin : known && { ...known.origin, id: known.origin.id + at };
      return { ...value, origin: value.items ? undefined : origin };
    });
    const isSmall = ({ dtype, own }: Value): boolean =>
      dtype !== "float32" || own.filter((size) => size > 1).length < 2;
    if (entry && store?.keepsTensors && values.every(isSmall)) {
      entry.values = values.map((value) => ({
        ...value,
        tensor: value.tensor && this.engine.keep(another(value.tensor)),
      }));
      this.added.push(entry);
    }
    return values;
  }

  #passingPlace(): Pick<Entry, "items"> {
    this.#passing ??= this.memory.readsOf(this.floatInputs, [...this.stores.values()]);
    const place = this.#passing.get(this.turn) ?? {};
    this.#passing.set(this.turn, place);
    return place;
  }

  /** The elements of a value, which are read back if they are on the engine. */
  items(value: Value): Item[] {
    if (countOf(value.shape) > LONGEST_READ) misfit(`an input of shape [${value.shape}] is used as a list of sizes`);
    if (value.items) return itemsOf(value);
    if (this.isLoading) throw WAITING;
    const [entry] = this.#entry("read", [value], 0) ?? [];
    const place = entry ?? this.#passingPlace();
    this.turn += "+";
    if (place.items) return place.items;
    if (!this.reads) {
      const advice = entry
        ? "call run first, with the same integer inputs"
        : "they depend on floats, so call run first, with the same Tensors";
      refuse("BAD_ARGUMENT", `a size depends on values that have not been read: ${advice}`);
    }
    const note = ({ data }: { data: Iterable<Item> }): void => {
      place.items = [...data].map((item) => converted(item, value.dtype));
    };
    this.reads.push(this.tensor(value).read().then(note));
    throw WAITING;
  }

  /** Tells the reads of a call apart, and is the same in every attempt. */
  turn = "";

  numbers(value: Value): number[] {
    return this.items(value).map(Number);
  }

  number(value: Value): number {
    return countOf(value.shape) === 1
      ? (this.numbers(value)[0] as number)
      : misfit(`an input has shape [${value.shape}], but must be one number`);
  }
}

/** An item as the engine takes it. */
function plain(item: Item): number {
  if (typeof item === "bigint" && item !== BigInt.asIntN(32, item))
    refuse("ARITHMETIC", `${item} does not fit in the 32 bits that strew works in`);
  return Number(item);
}

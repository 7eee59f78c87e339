// What a layer is built with: the entries under one prefix, and the options that go with them.
//
// A layer asks for each entry by name, shape and initialiser, and for each size by the entry that shows it. So the same
// code reads a checkpoint and makes a new layer.
import type { Engine } from "../core/index.js";
import { show } from "../shared/show.js";
import { checkShape, type Fail, type Floats, list } from "./check.js";
import { type Description, type Entries, isFloat, type LiveEntries, type Parameter, type Start } from "./entries.js";
import { FLAG, type Read, type Rule, readOptions } from "./options.js";
import type { ParameterStore } from "./store.js";

/** What a layer shares with its parts. */
export interface Build {
  readonly engine: Engine;
  readonly fail: Fail;
  readonly entries: Entries;
  /** Both are absent for a layer on plain Weights. */
  readonly store: ParameterStore | undefined;
  readonly live: LiveEntries | undefined;
  /** The layer's prefix, with its dot. */
  readonly start: string;
  /** The layer's entries that it has not taken yet. */
  readonly unused: Set<string>;
  readonly isNew: boolean;
  /** Keeps a tensor for as long as the layer lives. */
  own(tensor: Floats): Parameter;
}

export function checkAllUsed({ fail, unused }: Pick<Build, "fail" | "unused">): void {
  if (unused.size === 0) return;
  fail("BAD_ARGUMENT", `this layer would not use ${list([...unused])}; was it trained with another option?`);
}

export class Module<Options extends object = object> {
  declare readonly engine: Engine;
  declare readonly fail: Fail;
  declare readonly build: Build;
  /** The path from the layer's prefix to this part, with its dot. */
  readonly #path: string;
  readonly #options: Options | undefined;
  /** Whether this is the whole layer, and not a part of it. */
  readonly #isRoot: boolean;

  constructor(build: Build, path: string, options: Options | undefined, isRoot = false) {
    Object.assign(this, { build, engine: build.engine, fail: build.fail });
    this.#path = path;
    this.#options = options;
    this.#isRoot = isRoot;
  }

  /** The part whose entries are under `path`. */
  at<O extends object>(path: string, options?: O): Module<O> {
    return new Module(this.build, this.#path + (path && `${path}.`), options);
  }

  /** The options, by their rules. `cached` means nothing here, and `makeLayer` acts on `fresh`. */
  read<R extends Record<Exclude<keyof Options, "cached" | "fresh">, Rule<unknown>>>(
    rules: R,
    others?: [string, unknown][],
  ): Read<R> {
    const all = { ...rules, cached: FLAG, ...(this.#isRoot && { fresh: FLAG }) };
    return readOptions(this.fail, this.#options, all, others) as Read<R>;
  }

  nameOf(suffix: string): string {
    return this.build.start + this.#path + suffix;
  }

  describe(suffix: string): Description | undefined {
    return this.build.entries.describe(this.nameOf(suffix));
  }

  /** Whether any entry's name goes on with `suffix`. */
  hasUnder(suffix: string): boolean {
    return this.build.entries.names(this.nameOf(suffix)).length > 0;
  }

  /** The prefixes that end in the layer's own, and those at which it would find this entry. */
  #prefixesWith(suffix: string): string[] {
    const [names, end, { start }] = [this.build.entries.names(), `.${this.#path}${suffix}`, this.build];
    const longer = names.flatMap((name) => {
      const at = start ? name.indexOf(`.${start}`) : -1;
      return at < 0 ? [] : [name.slice(0, at + start.length)];
    });
    const fitting = names.filter((name) => `.${name}`.endsWith(end)).map((name) => name.slice(0, -end.length));
    return [...new Set([...longer, ...fitting])];
  }

  /** Fails for want of an entry. `more` is added to the reason. */
  missing(suffix: string, more = ""): never {
    const { entries, start, live, isNew } = this.build;
    const [names, fitting] = [entries.names(), this.#prefixesWith(suffix)];
    const own = isNew ? [] : names.filter((name) => name.startsWith(start));
    const sentences = [
      (own.length > 0
        ? `there is no entry ${show(this.nameOf(suffix))}, only ${list(own)}`
        : names.some((name) => name.startsWith(start))
          ? `there is no entry ${show(this.nameOf(suffix))}`
          : `no entry has the prefix ${show(start.slice(0, -1))}`) + more,
    ];
    // torch.save writes the weight of a lazy layer that has never run as an empty object, and its bias as usual.
    if (own.length > 0 && !more && suffix.endsWith("weight"))
      sentences.push("If the layer had a size of -1, it may never have been initialised: run it once before saving");
    if (fitting.length > 0) sentences.push(`These prefixes would fit: ${list(fitting)}`);
    else if (own.length === 0 && names.length > 0) sentences.push(`The entries are ${list(names)}`);
    if (isNew && !live?.mayCreate()) sentences.push("For a new layer with random weights, give fresh: true");
    return this.fail("BAD_ARGUMENT", sentences.join(". "));
  }

  /** Fails if the entry `suffix` is missing, and one that PyG 1 had in its place is there. */
  refusePyg1(suffix: string, ...oldSuffixes: string[]): void {
    const old = oldSuffixes.find((each) => this.describe(each));
    if (old && !this.describe(suffix))
      this.missing(suffix, `. PyG 1 wrote ${show(old)} in this layer, but strew reads the keys of PyG 2.0 and later`);
  }

  /** Gives what the entries show, unless `option` was given otherwise. */
  agree<T>(option: string, given: T | undefined, shown: T): T {
    if (given === undefined || given === -1 || given === shown) return shown;
    const where = show(this.nameOf("").slice(0, -1));
    return this.fail("BAD_ARGUMENT", `${option} is ${show(given)}, but the entries under ${where} show ${show(shown)}`);
  }

  /** A size that an entry shows along `axis`, times `scale`. A new layer has only the option. */
  size(option: string, given: number | undefined, suffix: string, axis: number, scale = 1): number {
    if (this.build.isNew) return given && given > 0 ? given : this.missing(suffix, `, and a new layer needs ${option}`);
    const { shape } = this.describe(suffix) ?? this.missing(suffix);
    const size =
      shape.at(axis) ?? this.fail("SHAPE_MISMATCH", `${this.nameOf(suffix)} has too few axes: ${show(shape)}`);
    return this.agree(option, given, Math.round(size * scale));
  }

  /** A switch that an entry shows by being there. Where there are no entries at all, they show nothing. */
  flag(option: string, given: boolean | undefined, suffix: string, byDefault: boolean): boolean {
    if (this.build.isNew || !this.hasUnder("")) return given ?? byDefault;
    return this.agree(option, given, this.describe(suffix) !== undefined);
  }

  /** A float entry. A buffer is one that is not trained. */
  take(suffix: string, shape: number[], start: Start, isBuffer = false): Parameter {
    const [name, { entries, live, isNew, unused }] = [this.nameOf(suffix), this.build];
    if (isNew && !live?.mayCreate()) this.missing(suffix);
    if (isNew) live?.create(name, shape, start);
    const entry = this.describe(suffix) ?? this.missing(suffix);
    checkShape(this.fail, name, entry.shape, shape);
    if (!isFloat(entry.dtype))
      this.fail("UNSUPPORTED_DTYPE", `${name} has dtype ${show(entry.dtype)}, expected a float`);
    unused.delete(name);
    return entries.take(name, isBuffer);
  }

  /** Something that depends on entries alone. A fixed layer works it out once. */
  fold(make: () => Floats): Parameter {
    return this.build.live ? make : this.build.own(make());
  }
}

/** How many parts there are under `path`, numbered from 0. There is at least one. */
export function countParts(m: Module, path: string): number {
  let count = 1;
  while (m.hasUnder(`${path}.${count}.`)) count++;
  return count;
}

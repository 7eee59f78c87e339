// How options are read. Each has a rule, which also turns PyG's spelling of a value into strew's.

import type { Input } from "../core/index.js";
import { keysOf } from "../shared/fields.js";
import { isRecord, show } from "../shared/show.js";
import { type Fail, reading, unexpected } from "./check.js";

/** What a message says was expected, and a reader that gives undefined for anything else. */
export type Rule<T> = readonly [expected: string, read: (value: unknown, fail: Fail) => T | undefined];
export type Rules = Record<string, Rule<unknown>>;
export type Read<R extends Rules> = { [K in keyof R]?: R[K] extends Rule<infer T> ? T : never };

export const numberThat = (value: unknown, fits: (value: number) => boolean): number | undefined =>
  typeof value === "number" && fits(value) ? value : undefined;
export const wholeFrom = (value: unknown, least: number): number | undefined =>
  numberThat(value, (n) => Number.isInteger(n) && n >= least && n < 2 ** 31);

/** The items of a list, if `read` takes them all. */
export function listOf<T>(value: unknown, read: (item: unknown) => T | undefined): T[] | undefined {
  if (!Array.isArray(value) || value.length > 2 ** 16) return undefined;
  const items = Array.from(value, (item) => read(item));
  return items.includes(undefined) ? undefined : (items as T[]);
}

export const FLAG: Rule<boolean> = ["a boolean", (value) => (typeof value === "boolean" ? value : undefined)];
/** An op checks it later. */
export const ARRAY: Rule<Input> = ["an array", (value) => (value ?? undefined) as Input | undefined];
export const NUMBER: Rule<number> = ["a finite number", (value) => numberThat(value, Number.isFinite)];
export const NOT_NEGATIVE: Rule<number> = [
  "a number from 0 up",
  (value) => numberThat(value, (n) => n >= 0 && n < 1e38),
];
export const FRACTION: Rule<number> = ["a number from 0 to 1", (value) => numberThat(value, (n) => n >= 0 && n <= 1)];
export const COUNT: Rule<number> = ["a whole number", (value) => wholeFrom(value, 0)];
export const SIZE: Rule<number> = ["a positive whole number", (value) => wholeFrom(value, 1)];
/** As many as `nearest` finds. */
export const NEIGHBOURS: Rule<number> = [
  "a whole number from 1 to 128",
  (value) => numberThat(wholeFrom(value, 1), (k) => k <= 128),
];
/** PyG's -1 leaves a size to be found later. */
export const WIDTH: Rule<number> = ["a positive whole number or -1", (value) => wholeFrom(value, -1) || undefined];
export const WIDTHS: Rule<number | number[]> = [
  "a positive whole number, -1 or a pair",
  (value, fail) =>
    WIDTH[1](value, fail) ??
    (listOf(value, (n) => WIDTH[1](n, fail))?.length === 2 ? [...(value as number[])] : undefined),
];

/** Finds a name as PyG does, whatever its case and its underscores. `others` has further spellings. */
export function nameAmong<T extends string>(
  value: unknown,
  names: readonly T[],
  others: Record<string, T> = {},
): T | undefined {
  const plain = typeof value === "string" ? value.replace(/[-_ ]/g, "").toLowerCase() : "";
  return Object.hasOwn(others, plain) ? others[plain] : names.find((name) => name.toLowerCase() === plain);
}

export type Reduction = "sum" | "mean" | "min" | "max";
/** PyG calls a sum "add". */
export type Aggr = Reduction | "add";
export const AGGR: Rule<Reduction> = [
  'one of "sum", "add", "mean", "min", "max"',
  (value) => nameAmong(value, ["sum", "mean", "min", "max"], { add: "sum" }),
];
/** For a layer that takes `aggr`, but only its default. */
export const SUM: Rule<"sum"> = ['"sum" or "add"', (value) => nameAmong(value, ["sum"], { add: "sum" })];
export const SUM_OR_MEAN: Rule<"sum" | "mean"> = [
  'one of "sum", "add", "mean"',
  (value) => nameAmong(value, ["sum", "mean"], { add: "sum" }),
];

/**
 * The options that are present, each read by its rule. null is absent, unless the rule takes it. An option that has no
 * rule goes to `others`, or without that is an error.
 */
export function readOptions<R extends Rules>(
  fail: Fail,
  given: unknown,
  rules: R,
  others?: [string, unknown][],
): Read<R> {
  return reading(fail, () => {
    const options: Record<string, unknown> = {};
    if (given == null) return options;
    if (!isRecord(given)) return unexpected(fail, "options", given, "an object");
    for (const name of keysOf(given)) {
      const [value, rule] = [given[name], Object.hasOwn(rules, name) ? rules[name] : undefined];
      const read = rule?.[1](value, fail);
      if (read !== undefined) options[name] = read;
      else if (value == null) continue;
      else if (rule) unexpected(fail, name, value, rule[0]);
      else if (others) others.push([name, value]);
      else fail("BAD_ARGUMENT", `unknown option ${show(name)}, expected one of ${Object.keys(rules).join(", ")}`);
    }
    return options;
  }) as Read<R>;
}

// Checks on what a JavaScript caller passes.
import { keysOf } from "../core/fields.js";
import { StrewError } from "../core/index.js";
import { isRecord, show } from "../core/show.js";

export type Fail = (code: StrewError["code"], message: string) => never;

/** Makes the function that throws for `op`. */
export const failing =
  (op: string): Fail =>
  (code, message) => {
    throw new StrewError(code, `${op}: ${message}`);
  };

/** Runs code that reads the caller's arguments, whose getters and proxies may throw. */
export function reading<T>(fail: Fail, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof StrewError) throw error;
    if (error instanceof RangeError) return fail("OUT_OF_MEMORY", String(error));
    return fail(
      "BAD_ARGUMENT",
      `an argument could not be read (${error instanceof Error ? error.message : show(error)})`,
    );
  }
}

export const hasMethod = (value: unknown, name: string): boolean =>
  isRecord(value) && typeof value[name] === "function";

/** What an option may be: a type, or a list of strings. */
type Rule = "boolean" | "number" | "function" | readonly string[];

/** Returns the options that are present, having checked each against its rule. */
export function checkOptions<T extends object>(
  fail: Fail,
  options: T | undefined,
  rules: Record<keyof T, Rule>,
): Partial<T> {
  return options == null ? {} : reading(fail, () => checkPresent(fail, options, rules));
}

function checkPresent<T extends object>(fail: Fail, options: T, rules: Record<keyof T, Rule>): Partial<T> {
  if (!isRecord(options)) fail("BAD_ARGUMENT", `options is ${show(options)}, expected an object`);
  const present = keysOf(options)
    .map((name) => [name, options[name]] as const)
    .filter(([, value]) => value != null);
  for (const [name, value] of present) {
    if (!Object.hasOwn(rules, name)) {
      fail("BAD_ARGUMENT", `unknown option ${show(name)}, expected one of ${Object.keys(rules).join(", ")}`);
    }
    const rule = rules[name as keyof T];
    const fits =
      typeof rule === "string" ? typeof value === rule && !Number.isNaN(value) : rule.includes(value as string);
    const expected = typeof rule === "string" ? `a ${rule}` : `one of ${show(rule)}`;
    if (!fits) fail("BAD_ARGUMENT", `${name} is ${show(value)}, expected ${expected}`);
  }
  return Object.fromEntries(present) as Partial<T>;
}

/** `expected` has a number for a size that is fixed, and a name for one that is free. */
export function checkShape(
  fail: Fail,
  name: string,
  shape: readonly number[],
  expected: readonly (number | string)[],
): void {
  if (shape.length === expected.length && expected.every((size, i) => typeof size === "string" || size === shape[i]))
    return;
  fail("SHAPE_MISMATCH", `${name} has shape ${show(shape)}, expected [${expected.join(", ")}]`);
}

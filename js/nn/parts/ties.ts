// Entries that a state_dict lists under two names.
import type { Module } from "../module.js";

/** Whether two entries are one tensor, stored twice. It is undefined if the host cannot tell. */
export function areCopies(m: Module, one: string, other: string): boolean | undefined {
  const [a, b] = [m.describe(one), m.describe(other)];
  if (a && b && String(a.shape) !== String(b.shape)) return false;
  return a?.digest && b?.digest && a.digest() === b.digest();
}

/** Makes the entries `weight` and `bias` under `path` further names of those under `first`. */
export function tie(m: Module, path: string, first: string): void {
  for (const suffix of [".weight", ".bias"].filter((suffix) => m.describe(first + suffix))) {
    const [name, original] = [m.nameOf(path + suffix), m.nameOf(first + suffix)];
    if (areCopies(m, path + suffix, first + suffix) === false) {
      m.fail("BAD_ARGUMENT", `${name} differs from ${original}, but this layer ties them`);
    }
    m.build.unused.delete(name);
    m.build.live?.tie(name, original);
  }
}

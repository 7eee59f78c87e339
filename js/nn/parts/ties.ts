// Entries that a state_dict lists under two names.
import type { Module } from "../module.js";

/** Makes the entries `weight` and `bias` under `path` further names of those under `first`. */
export function tie(m: Module, path: string, first: string): void {
  for (const suffix of [".weight", ".bias"]) {
    const [name, original, copy] = [m.nameOf(path + suffix), m.describe(first + suffix), m.describe(path + suffix)];
    if (!original) continue;
    const parts = original.sample && copy?.sample ? (["shape", "sample"] as const) : (["shape"] as const);
    if (copy && parts.some((part) => String(copy[part]) !== String(original[part]))) {
      m.fail("BAD_ARGUMENT", `${name} differs from ${m.nameOf(first + suffix)}, but this layer ties them`);
    }
    m.build.unused.delete(name);
    m.build.live?.tie(name, m.nameOf(first + suffix));
  }
}

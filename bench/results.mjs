// Files of results.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isCase } from "./goals.mjs";

export const TARGETS_FILE = join(import.meta.dirname, "results", "targets.json");

/** A case measured again replaces all its earlier rows, since only times from one run can be compared. */
export function merge(older, newer) {
  const rowsOf = (key, isSame) => {
    const fresh = newer[key] ?? [];
    return [...(older[key] ?? []).filter((row) => !fresh.some((other) => isSame(row, other))), ...fresh];
  };
  return {
    ...newer,
    peers: { ...older.peers, ...newer.peers },
    results: rowsOf("results", isCase),
    memory: rowsOf("memory", (a, b) => a.peer === b.peer),
  };
}

export const readResults = (files) =>
  (files.length > 0 ? files : [TARGETS_FILE]).map((file) => JSON.parse(readFileSync(file, "utf8"))).reduce(merge, {});

export function writeResults(file, report) {
  const short = (_, value) =>
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value;
  mkdirSync(dirname(file), { recursive: true });
  // One row a line.
  writeFileSync(file, `${JSON.stringify(report, short).replaceAll('{"graph"', '\n{"graph"')}\n`);
}

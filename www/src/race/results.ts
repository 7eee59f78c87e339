import { count, number } from "../format";
import { EDGES_PER_NODE, type RaceSize } from "./problem";

export interface Timing {
  /** The median time of one sum. */
  ms: number;
  /** Copying in, sorting, the first sum and reading it back. */
  firstMs: number;
}

/** A contestant has a time or the reason for having none. */
export type Entry = { name: string; detail: string } & ({ timing: Timing } | { reason: string });

export interface RaceResults extends RaceSize {
  /** Plain JavaScript comes first. */
  entries: Entry[];
  /** The largest relative difference between a timed result and plain JavaScript's. */
  difference: number;
}

/** Float32 sums in another order differ by less than this. */
export const TOLERANCE = 1e-4;

/** NaN or Infinity if the results cannot be compared. */
export function largestDifference(actual: Float32Array, expected: Float32Array): number {
  if (actual.length !== expected.length) return Number.POSITIVE_INFINITY;
  return expected.reduce(
    (largest, value, i) => Math.max(largest, Math.abs((actual[i] as number) - value) / Math.max(1, Math.abs(value))),
    0,
  );
}

export function milliseconds(ms: number): string {
  return `${number(Number(ms.toPrecision(3)))} ms`;
}

export function speedUp({ entries: [plain] }: RaceResults, { ms }: Timing): string {
  return plain && "timing" in plain ? `${number(Number((plain.timing.ms / ms).toPrecision(2)))}×` : "";
}

export function describeSize({ numEdges, width }: RaceSize): string {
  return `${count(numEdges / EDGES_PER_NODE, "node")}, ${count(numEdges, "edge")}, ${count(width, "feature")}`;
}

export function toMarkdown(results: RaceResults): string {
  const rows = results.entries.map((entry) => [
    entry.name,
    entry.detail,
    ...("timing" in entry
      ? [milliseconds(entry.timing.ms), speedUp(results, entry.timing), milliseconds(entry.timing.firstMs)]
      : [entry.reason, "", ""]),
  ]);
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [
    `strew: summing neighbours' features over ${describeSize(results)} (float32)`,
    "",
    line(["Back end", "Runs on", "One sum", "Speed", "First sum, with set-up"]),
    "| --- | --- | ---: | ---: | ---: |",
    ...rows.map(line),
    "",
    `${count(navigator.hardwareConcurrency, "logical core")}; ${navigator.userAgent}`,
    "",
  ].join("\n");
}

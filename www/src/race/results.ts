import { count, milliseconds, number } from "../format";
import { EDGES_PER_NODE, type RaceSize, TASKS, type Task } from "./problem";

export interface Timing {
  /** The median time of one call. */
  ms: number;
  /** Copying in, sorting, the first call and reading it back. */
  firstMs: number;
}

/** A contestant has a time or the reason for having none. */
export type Entry = { name: string; detail: string } & ({ timing: Timing } | { reason: string; wrong?: boolean });

export interface Heat {
  task: Task;
  /** Plain JavaScript comes first. */
  entries: Entry[];
}

export interface RaceResults extends RaceSize {
  heats: Heat[];
  /** The largest relative difference between a timed result and plain JavaScript's. */
  difference: number;
  /** Lines that name the adapter, the browser and the processor. */
  machine: string[];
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

export function speedUp({ entries: [plain] }: Heat, { ms }: Timing): string {
  return plain && "timing" in plain ? `${number(Number((plain.timing.ms / ms).toPrecision(2)))}×` : "";
}

export function describeSize({ numEdges, width }: RaceSize): string {
  return `${count(numEdges / EDGES_PER_NODE, "node")}, ${count(numEdges, "edge")}, ${count(width, "feature")}`;
}

/** Whether the results agree. It is empty if there were none to compare. */
export function verdictOn({ heats, difference }: RaceResults): string {
  const wrong = heats.flatMap(({ task, entries }) =>
    entries.flatMap((entry) => ("reason" in entry && entry.wrong ? `${entry.name} (${TASKS[task]})` : [])),
  );
  if (wrong.length > 0) return `✕ The results do not agree. These differ from plain JavaScript's: ${wrong.join(", ")}.`;
  const timed = heats.some(({ entries }) => entries.some((entry) => "timing" in entry));
  return timed ? `✓ The timed results agree. Largest relative difference: ${difference.toExponential(1)}.` : "";
}

function tableOf(heat: Heat): string[] {
  const rows = heat.entries.map((entry) => [
    entry.name,
    entry.detail,
    ...("timing" in entry
      ? [milliseconds(entry.timing.ms), speedUp(heat, entry.timing), milliseconds(entry.timing.firstMs)]
      : [entry.reason, "", ""]),
  ]);
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  const titles = [TASKS[heat.task], "Runs on", "One call", "Speed", "First call, with set-up"];
  return [line(titles), "| --- | --- | ---: | ---: | ---: |", ...rows.map(line), ""];
}

export function toMarkdown(results: RaceResults): string {
  const machine = [...results.machine, verdictOn(results)].map((line) => `- ${line}`);
  return [`strew on ${describeSize(results)} (float32)`, "", ...machine, "", ...results.heats.flatMap(tableOf)].join(
    "\n",
  );
}

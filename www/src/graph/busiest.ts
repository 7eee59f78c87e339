import type { Part } from "./types";

/** Drawn nodes, from the one that sends or receives the most messages down. */
export function busiest(part: Part, directed: boolean, role: "src" | "dst"): Int32Array {
  if (!directed) return part.hubs;
  const counts = new Int32Array(part.nodes.length);
  for (const slot of part[role]) (counts[slot] as number)++;
  const countOf = (node: number): number => counts[part.slotOf[node] as number] as number;
  return part.hubs.toSorted((a, b) => countOf(b) - countOf(a));
}

/** Something to watch before the user paints: labels 1 and 2 on the two nodes that send the most. */
export function firstPaint(part: Part, directed: boolean): Map<number, number> {
  return new Map(Array.from(busiest(part, directed, "src").subarray(0, 2), (node, i) => [node, i + 1]));
}

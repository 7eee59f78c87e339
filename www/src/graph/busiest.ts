import type { Part } from "./types";

/** Drawn nodes, from the one that sends or receives the most messages down. */
export function busiest(part: Part, directed: boolean, role: "src" | "dst"): Int32Array {
  if (!directed) return part.hubs;
  const counts = new Int32Array(part.nodes.length);
  for (const slot of part[role]) (counts[slot] as number)++;
  const countOf = (node: number): number => counts[part.slotOf[node] as number] as number;
  return part.hubs.toSorted((a, b) => countOf(b) - countOf(a));
}

// Chooses what to draw: everything, or in a large graph the surroundings of its best-connected node.
import { maxIndex } from "d3-array";
import { groupBy } from "./arcs";
import type { Edges, Part } from "./types";

const WHOLE = { edges: 50_000, nodes: 100_000 };
const SAMPLE = { edges: 20_000, nodes: 5_000 };
/** Following only so many of a node's edges keeps one hub from filling the picture. */
const FAN_OUT = 60;

function degreesOf({ numNodes, src, dst }: Edges): Int32Array {
  const degrees = new Int32Array(numNodes);
  for (const ends of [src, dst]) for (const node of ends) (degrees[node] as number)++;
  return degrees;
}

/** Breadth-first from the best-connected node, and on into other components while there is room. */
function explore(edges: Edges, degrees: Int32Array): { nodes: Int32Array; drawn: Int32Array } {
  const sides = [
    { ...groupBy(edges.src, edges.numNodes), far: edges.dst },
    { ...groupBy(edges.dst, edges.numNodes), far: edges.src },
  ];
  const nodes = new Set([maxIndex(degrees)]);
  const drawn = new Set<number>();
  let [visited, restart] = [0, 0];
  // A Set's iterator also reaches what is added on the way, so the set is its own queue.
  for (const node of nodes) {
    for (const { offsets, order, far } of sides) {
      for (const e of order.subarray(offsets[node], offsets[node + 1]).subarray(0, FAN_OUT)) {
        const other = far[e] as number;
        if (drawn.size === SAMPLE.edges) break;
        if (nodes.size < SAMPLE.nodes) nodes.add(other);
        if (nodes.has(other)) drawn.add(e);
      }
    }
    if (++visited < nodes.size || nodes.size === SAMPLE.nodes || drawn.size === SAMPLE.edges) continue;
    while (restart < degrees.length && (nodes.has(restart) || degrees[restart] === 0)) restart++;
    if (restart < degrees.length) nodes.add(restart);
  }
  return { nodes: Int32Array.from(nodes), drawn: Int32Array.from(drawn) };
}

export function partOf(edges: Edges): Part {
  const degrees = degreesOf(edges);
  const fits = edges.src.length <= WHOLE.edges && edges.numNodes <= WHOLE.nodes;
  const { nodes, drawn } = fits
    ? { nodes: degrees.map((_, node) => node), drawn: edges.src.map((_, e) => e) }
    : explore(edges, degrees);
  const slotOf = new Int32Array(edges.numNodes).fill(-1);
  nodes.forEach((node, slot) => {
    slotOf[node] = slot;
  });
  const slots = (ends: Int32Array): Int32Array => drawn.map((e) => slotOf[ends[e] as number] as number);
  const hubs = nodes.toSorted((a, b) => (degrees[b] as number) - (degrees[a] as number));
  return { nodes, slotOf, edges: drawn, src: slots(edges.src), dst: slots(edges.dst), hubs };
}

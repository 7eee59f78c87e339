import { randomLcg } from "d3-random";

export const TASKS = {
  sum: "Neighbour sum",
  attention: "Attention",
  scatter: "Scatter with a new index",
} as const;
export type Task = keyof typeof TASKS;

export interface RaceSize {
  numEdges: number;
  /** Features per node: a multiple of 4. */
  width: number;
}

export interface Problem extends RaceSize {
  numNodes: number;
  src: Int32Array;
  dst: Int32Array;
  x: Float32Array;
  /** Each node's share of an edge's score, as its source and as its target. */
  source: Float32Array;
  target: Float32Array;
  /** The scatter adds row i to node index[i]. */
  rows: Float32Array;
  index: Int32Array;
}

export const EDGES_PER_NODE = 10;
/** The scatter has a row for each edge, up to what a GPU's buffer is sure to hold. */
export const MAX_ROWS = 1_000_000;

/** A random graph, the same every time. Some nodes receive far more edges than others, as in real graphs. */
export function generate({ numEdges, width }: RaceSize): Problem {
  const random = randomLcg(1);
  const floats = (length: number): Float32Array => new Float32Array(length).map(random);
  const numNodes = numEdges / EDGES_PER_NODE;
  const src = new Int32Array(numEdges).map(() => random() * numNodes);
  const dst = new Int32Array(numEdges).map(() => random() ** 2 * numNodes);
  const index = dst.slice(0, MAX_ROWS);
  const [x, rows] = [floats(numNodes * width), floats(index.length * width)];
  const [source, target] = [floats(numNodes), floats(numNodes).map((value) => value - 1)];
  return { numEdges, width, numNodes, src, dst, x, source, target, rows, index };
}

import { randomLcg } from "d3-random";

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
}

export const EDGES_PER_NODE = 10;

/** A random graph, the same every time. Some nodes receive far more edges than others, as in real graphs. */
export function generate({ numEdges, width }: RaceSize): Problem {
  const random = randomLcg(1);
  const numNodes = numEdges / EDGES_PER_NODE;
  const src = new Int32Array(numEdges).map(() => random() * numNodes);
  const dst = new Int32Array(numEdges).map(() => random() ** 2 * numNodes);
  const x = new Float32Array(numNodes * width).map(random);
  return { numEdges, width, numNodes, src, dst, x };
}

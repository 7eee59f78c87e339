import type { Edges } from "./types";

/** The directed edges that messages travel along: an undirected edge gives two, unless it is a loop. */
export function arcsOf(edges: Edges): Edges {
  if (edges.directed) return edges;
  const { src, dst, weights } = edges;
  const back = src.map((_, e) => e).filter((e) => src[e] !== dst[e]);
  const extend = <A extends Int32Array | Float32Array>(out: A, forward: A, backward: A): A => {
    out.set(forward);
    back.forEach((e, i) => {
      out[forward.length + i] = backward[e] as number;
    });
    return out;
  };
  const length = src.length + back.length;
  return {
    numNodes: edges.numNodes,
    src: extend<Int32Array>(new Int32Array(length), src, dst),
    dst: extend<Int32Array>(new Int32Array(length), dst, src),
    weights: weights && extend<Float32Array>(new Float32Array(length), weights, weights),
    directed: true,
  };
}

/** The graph without the `cut` edges, and without weights. */
export function without({ numNodes, src, dst, directed }: Edges, cut: ReadonlySet<number>): Edges {
  const kept = (_: number, edge: number): boolean => !cut.has(edge);
  return { numNodes, src: src.filter(kept), dst: dst.filter(kept), weights: null, directed };
}

/** A counting sort. The positions that hold key k are `order[offsets[k]]` up to `order[offsets[k + 1]]`. */
export function groupBy(keys: Int32Array, size: number): { offsets: Int32Array; order: Int32Array } {
  const offsets = new Int32Array(size + 1);
  for (const key of keys) (offsets[key + 1] as number)++;
  for (let k = 0; k < size; k++) (offsets[k + 1] as number) += offsets[k] as number;
  const next = offsets.slice();
  const order = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) order[(next[keys[i] as number] as number)++] = i;
  return { offsets, order };
}

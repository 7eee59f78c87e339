// The same sum in plain JavaScript, written to be fast: typed arrays, edges sorted by destination
// beforehand, four sums in local variables, and no allocation.
import { groupBy } from "../graph/arcs";
import type { Problem } from "./problem";

function sumNeighbours(out: Float32Array, x: Float32Array, offsets: Int32Array, rows: Int32Array, width: number): void {
  for (let node = 0; node < offsets.length - 1; node++) {
    const start = offsets[node] as number;
    const end = offsets[node + 1] as number;
    for (let k = 0; k < width; k += 4) {
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      for (let j = start; j < end; j++) {
        const at = (rows[j] as number) + k;
        a += x[at] as number;
        b += x[at + 1] as number;
        c += x[at + 2] as number;
        d += x[at + 3] as number;
      }
      const to = node * width + k;
      out[to] = a;
      out[to + 1] = b;
      out[to + 2] = c;
      out[to + 3] = d;
    }
  }
}

/** Sorts the edges, and returns the function that sums. */
export function preparePlain({ src, dst, x, numNodes, width }: Problem): () => Float32Array {
  const { offsets, order } = groupBy(dst, numNodes);
  const rows = order.map((e) => (src[e] as number) * width);
  const out = new Float32Array(x.length);
  return () => {
    sumNeighbours(out, x, offsets, rows, width);
    return out;
  };
}

// The same work in plain JavaScript, written to be fast: typed arrays, edges sorted by destination
// beforehand, four sums in local variables, and no allocation.
import { groupBy } from "../graph/arcs";
import type { Problem, Task } from "./problem";

/** Each node's incoming edges are `offsets[node]` up to `offsets[node + 1]`, and `from` has their sources. */
interface Sorted {
  offsets: Int32Array;
  from: Int32Array;
}

/** With `weights`, each edge's features are multiplied by its weight. */
function sumNeighbours(
  out: Float32Array,
  { x, width }: Problem,
  { offsets, from }: Sorted,
  weights?: Float32Array,
): void {
  for (let node = 0; node < offsets.length - 1; node++) {
    const start = offsets[node] as number;
    const end = offsets[node + 1] as number;
    for (let k = 0; k < width; k += 4) {
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      if (weights) {
        for (let j = start; j < end; j++) {
          const at = (from[j] as number) * width + k;
          const weight = weights[j] as number;
          a += weight * (x[at] as number);
          b += weight * (x[at + 1] as number);
          c += weight * (x[at + 2] as number);
          d += weight * (x[at + 3] as number);
        }
      } else {
        for (let j = start; j < end; j++) {
          const at = (from[j] as number) * width + k;
          a += x[at] as number;
          b += x[at + 1] as number;
          c += x[at + 2] as number;
          d += x[at + 3] as number;
        }
      }
      const to = node * width + k;
      out[to] = a;
      out[to + 1] = b;
      out[to + 2] = c;
      out[to + 3] = d;
    }
  }
}

/** The softmax, over each node's incoming edges, of their scores. */
function weigh(weights: Float32Array, { source, target }: Problem, { offsets, from }: Sorted): void {
  for (let node = 0; node < offsets.length - 1; node++) {
    const start = offsets[node] as number;
    const end = offsets[node + 1] as number;
    let highest = Number.NEGATIVE_INFINITY;
    for (let j = start; j < end; j++) {
      const sum = (source[from[j] as number] as number) + (target[node] as number);
      const score = sum > 0 ? sum : 0.2 * sum;
      weights[j] = score;
      if (score > highest) highest = score;
    }
    let total = 0;
    for (let j = start; j < end; j++) {
      const power = Math.exp((weights[j] as number) - highest);
      weights[j] = power;
      total += power;
    }
    for (let j = start; j < end; j++) (weights[j] as number) /= total;
  }
}

function scatterRows(out: Float32Array, { rows, index, width }: Problem): void {
  out.fill(0);
  for (let i = 0; i < index.length; i++) {
    const to = (index[i] as number) * width;
    const at = i * width;
    for (let k = 0; k < width; k += 4) {
      (out[to + k] as number) += rows[at + k] as number;
      (out[to + k + 1] as number) += rows[at + k + 1] as number;
      (out[to + k + 2] as number) += rows[at + k + 2] as number;
      (out[to + k + 3] as number) += rows[at + k + 3] as number;
    }
  }
}

/** Does a task's set-up, and returns the function that is timed. */
export function preparePlain(problem: Problem, task: Task): () => Float32Array {
  const out = new Float32Array(problem.x.length);
  if (task === "scatter") {
    return () => {
      scatterRows(out, problem);
      return out;
    };
  }
  const { offsets, order } = groupBy(problem.dst, problem.numNodes);
  const sorted = { offsets, from: order.map((e) => problem.src[e] as number) };
  const weights = task === "attention" ? new Float32Array(order.length) : undefined;
  return () => {
    if (weights) weigh(weights, problem, sorted);
    sumNeighbours(out, problem, sorted, weights);
    return out;
  };
}

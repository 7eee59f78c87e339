// What strew is timed on. As in compute/recipes.ts, the page shows these bodies as they stand.
import type { Engine, Graph } from "strew";
import type { Floats } from "../compute/recipes";

export function raceSum(engine: Engine, graph: Graph, x: Floats): Floats {
  // neighbour sum
  const sums = engine.aggregate(graph, x);
  return sums;
}

export function raceAttention(engine: Engine, graph: Graph, x: Floats, source: Floats, target: Floats): Floats {
  // attention, as in a GAT
  const heard = engine.attend(graph, x, { source, target, negativeSlope: 0.2 });
  return heard;
}

export function raceScatter(engine: Engine, rows: Floats, index: Int32Array, size: number): Floats {
  // index is an Int32Array, new to strew each time
  const totals = engine.scatter(rows, index, { size });
  return totals;
}

// Cleans a scan: one point for each voxel, outliers dropped, and the rest smoothed. Nothing is read until the end.
import { createEngine } from "strew";

const VOXEL = 0.05;
const K = 8;

/** `points` is [n, 3]. So is `cloud`, whose first `count` rows are the result. */
export function clean(engine, points) {
  const [n] = points.shape;
  // Rows past the last voxel are NaN, and a point that is not finite has no neighbours and is no one's.
  const { inverse } = engine.unique(points.div(VOXEL).floor().cast("int32"));
  const centres = points.scatter(inverse, { size: n, reduce: "mean", fill: NaN });

  // An outlier's K-th neighbour is far away, or missing.
  const { distance } = engine.nearest(centres, { k: K });
  const { count, index } = engine.nonzero(distance.max({ axis: 1 }).lt(4 * VOXEL));
  const kept = centres.gather(index, { bounds: "skip", fill: NaN });

  const neighbors = engine.nearest(kept, { k: K, includeSelf: true }).index;
  return { count, cloud: engine.aggregate({ neighbors, numNodes: n }, kept, { reduce: "mean" }) };
}

/** A rough floor, and 20 stray points above it. */
export function scan(engine) {
  const floor = engine.random([2000, 3], { seed: 1 }).mul([1, 1, 0.04]);
  return engine.concat([floor, engine.random([20, 3], { seed: 2 }).mul(5).add(1)]);
}

const engine = await createEngine();
const { count, cloud } = engine.scope(() => clean(engine, scan(engine)));
const height = cloud.slice({ axis: 1, start: 2 }).max();
console.log(await count.item(), "points, up to", (await height.item()).toFixed(2)); // → 396 points, up to 0.03
engine.dispose();

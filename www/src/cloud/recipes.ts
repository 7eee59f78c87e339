// The strew code behind the point cloud. As in compute/recipes.ts, the page shows these bodies as they stand.
import type { Engine, Tensor } from "strew";

export interface Voxels {
  inverse: Tensor;
  count: Tensor;
}

export function scan(engine: Engine, numPoints: number): Tensor {
  // a noisy scan of two linked rings, in metres
  const u = engine.random([numPoints / 2, 1], { seed: 1 }).mul(2 * Math.PI);
  const v = engine.random([numPoints / 2, 1], { seed: 2 }).mul(2 * Math.PI);
  const reach = v.cos().mul(0.2).add(0.6);
  const ring = engine.concat([u.cos().mul(reach).sub(0.3), u.sin().mul(reach), v.sin().mul(0.2)], { axis: 1 });
  const linked = ring.gather([0, 2, 1], { axis: 1 }).mul([-1, 1, 1]);
  const noise = engine.random([numPoints, 3], { seed: 3, distribution: "normal" }).mul(0.015);
  const points = engine.concat([ring, linked]).add(noise);
  return points;
}

export function findVoxels(engine: Engine, points: Tensor, voxelSize: number): Voxels {
  // which voxel is each point in?
  const cells = points.div(voxelSize).floor().cast("int32");
  const { inverse, count } = engine.unique(cells);
  return { inverse, count };
}

export function thin(points: Tensor, inverse: Tensor, size: number): Tensor {
  const thinned = points.scatter(inverse, { reduce: "mean", size });
  return thinned;
}

export function findNeighbours(engine: Engine, thinned: Tensor, k: number): Tensor {
  // move each point to the mean of its k nearest
  const { index } = engine.nearest(thinned, { k, includeSelf: true });
  return index;
}

export function smooth(engine: Engine, thinned: Tensor, index: Tensor, size: number): Tensor {
  const graph = { neighbors: index, numNodes: size };
  const smoothed = engine.aggregate(graph, thinned, { reduce: "mean" });
  return smoothed;
}

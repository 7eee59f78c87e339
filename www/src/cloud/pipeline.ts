// Down-samples and smooths the scan, times each op, and measures how far the points lie from the true surface.
import type { Engine, Tensor } from "strew";
import { findNeighbours, findVoxels, scan, smooth, thin } from "./recipes";
import { type CloudReport, type CloudSettings, NUM_POINTS, WORST_ERROR } from "./settings";

/** The rings of `scan`. `plane` is 1 for the two axes that a ring lies along. */
const RINGS = [
  { centre: [-0.3, 0, 0], plane: [1, 1, 0] },
  { centre: [0.3, 0, 0], plane: [1, 0, 1] },
] as const;
const [RING_RADIUS, TUBE_RADIUS] = [0.6, 0.2];

function lengths(rows: Tensor): Tensor {
  return rows.mul(rows).sum({ axis: 1, keepDims: true }).sqrt();
}

/** The step to each point from the nearest point on the circle at a ring's core. */
function offsets(points: Tensor, { centre, plane }: (typeof RINGS)[number]): Tensor {
  const centred = points.sub(centre);
  const flat = centred.mul(plane);
  return centred.sub(flat.div(lengths(flat)).mul(RING_RADIUS));
}

/** The points' marks, and their mean distance from the true surface. */
function assess(engine: Engine, points: Tensor): { marks: Tensor; error: Tensor } {
  const [first, second] = [offsets(points, RINGS[0]), offsets(points, RINGS[1])];
  const offset = engine.where(lengths(first).lt(lengths(second)), first, second);
  const distance = lengths(offset);
  const error = distance.sub(TUBE_RADIUS).abs();
  // The light comes from above.
  const light = offset.slice({ axis: 1, start: 1, end: 2 }).div(distance).mul(0.33).add(0.67);
  return { marks: engine.concat([points, error.div(WORST_ERROR).minimum(1), light], { axis: 1 }), error: error.mean() };
}

export class Pipeline {
  private readonly points: Tensor;
  private readonly assessed: { marks: Tensor; error: Tensor };

  constructor(private readonly engine: Engine) {
    this.points = engine.scope(() => scan(engine, NUM_POINTS));
    this.assessed = engine.scope(() => assess(engine, this.points));
  }

  get scanMarks(): Tensor {
    return this.assessed.marks;
  }

  /** `use` gets the result's marks, which are disposed after it. Only single numbers are read back here. */
  async run<T>(settings: CloudSettings, use: (marks: Tensor) => T): Promise<{ report: CloudReport; used: Awaited<T> }> {
    const { engine, points } = this;
    const held: Tensor[] = [];
    /** A scope cannot span a wait, so each step has its own, and what it returns is held to the end. */
    const step = <R extends Record<keyof R, Tensor>>(body: () => R): R => {
      const result = engine.scope(body);
      held.push(...Object.values<Tensor>(result));
      return result;
    };
    let mark = 0;
    const lap = async (): Promise<number> => {
      await engine.sync();
      const [before, now] = [mark, performance.now()];
      mark = now;
      return now - before;
    };
    try {
      await lap();
      const { inverse, count } = step(() => findVoxels(engine, points, settings.voxelSize));
      const numVoxels = Number(await count.item());
      const { thinned } = step(() => ({ thinned: thin(points, inverse, numVoxels) }));
      const unique = await lap();
      const { index } = step(() => ({ index: findNeighbours(engine, thinned, settings.k) }));
      const nearest = await lap();
      const { smoothed } = step(() => ({ smoothed: smooth(engine, thinned, index, numVoxels) }));
      const ms = { unique, nearest, aggregate: await lap() };

      const [before, after] = [step(() => assess(engine, thinned)), step(() => assess(engine, smoothed))];
      const errorOf = async ({ error }: { error: Tensor }): Promise<number> => Number(await error.item());
      const errors = await Promise.all([errorOf(this.assessed), errorOf(before), errorOf(after)]);
      const error = { scan: errors[0], thinned: errors[1], smoothed: errors[2] };
      return { report: { ...settings, numVoxels, ms, error }, used: await use(after.marks) };
    } finally {
      for (const tensor of held) tensor.dispose();
    }
  }
}

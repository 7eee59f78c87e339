// Which rows a norm or a pool takes together: all of them, those of each graph of a batch, or a graph's real edges.

import type { Engine, Input, Tensor } from "../../core/index.js";
import { type Checker, checkShape, type Floats, indices, isTensor, unexpected } from "../check.js";
import { wholeFrom } from "../options.js";

/** A batch as a Tensor and its number of graphs. With no batch there is one graph. */
export function batchOf(m: Checker, rows: number, batch?: Input, size?: number): [Tensor | undefined, number] {
  if (size != null && wholeFrom(size, 0) === undefined) unexpected(m.fail, "size", size, "a whole number");
  if (batch == null)
    return (size ?? 1) === 1 ? [undefined, 1] : m.fail("BAD_ARGUMENT", "size has no meaning without batch");
  const index = indices(m.engine, batch);
  checkShape(m.fail, "batch", index.shape, [rows]);
  if (isTensor(batch)) return [index, size ?? m.fail("BAD_ARGUMENT", "batch is a Tensor, so give size too")];
  // Counting a host batch also checks it now.
  return [index, m.engine.bincount(batch, { size }).shape[0] as number];
}

export interface Groups {
  /** The mean row of each group. */
  mean(x: Floats): Floats;
  /** Each row's group's row of `y`, or something that broadcasts to that. */
  spread(y: Floats): Floats;
  /** The number of rows, if they are one group. */
  count(): Floats;
}

/** The groups of the rows of `x`, without those that are padding. `batch` and `size` are from `batchOf`. */
export function groupsOf(engine: Engine, x: Floats, batch?: Tensor, size = 1): Groups {
  const [rows, isReal] = [x.shape[0] as number, x.realRows()];
  const orElse = (group: number): Tensor | undefined =>
    isReal ? engine.where(isReal, batch?.cast("int32") ?? engine.full([], 0, { dtype: "int32" }), group) : batch;
  const [index, options] = [orElse(-1), { size, bounds: isReal ? "skip" : "error" } as const];
  return {
    mean: (x) =>
      index ? engine.scatter(x, index, { ...options, reduce: "mean" }) : x.mean({ axis: 0, keepDims: true, fill: 0 }),
    spread: (y) => (batch ? engine.gather(y, orElse(0) as Tensor) : y),
    count: () => (index ? engine.bincount(index, options).cast("float32") : engine.full([1], rows)),
  };
}

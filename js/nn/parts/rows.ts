// Which rows a norm or a pool takes together: all of them, those of each graph of a batch, or a graph's real edges.

import type { Engine, Graph, Input, Tensor } from "../../core/index.js";
import { insideOf } from "../../core/inside.js";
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

/** The graph whose edges a network is running on, if any. */
let edgesOf: Graph | undefined;

/** Runs a network on a row for each edge of `graph`. Its norms leave the padding out. */
export function onEdges(engine: Engine, graph: Graph, nn: (rows: Floats) => Floats, given: Floats): Floats {
  const before = edgesOf;
  let rows = given;
  // The network may make NaN of padding's zeros, which would spoil its gradients. A real edge's row is as safe as any.
  if (insideOf(engine).observer && graph.numEdges > 0) {
    const { dst } = graph.edges();
    rows = engine.where(dst.ge(0).reshape([graph.numEdges, 1]), given, given.gather(dst.argmax()));
  }
  edgesOf = graph;
  try {
    return nn(rows);
  } finally {
    edgesOf = before;
  }
}

export interface Groups {
  /** The mean row of each group. */
  mean(x: Floats): Floats;
  /** Each row's group's row of `y`, or something that broadcasts to that. */
  spread(y: Floats): Floats;
  /** The number of rows, if they are one group. */
  count(): Floats;
}

/** `batch` and `size` are from `batchOf`. */
export function groupsOf(engine: Engine, rows: number, batch?: Tensor, size?: number): Groups {
  // Real edges go to group 0. Padding's destination is -1, which is skipped.
  const index = batch ?? (edgesOf?.numEdges === rows ? edgesOf.edges().dst.minimum(0) : undefined);
  const options = batch ? { size } : ({ size: 1, bounds: "skip" } as const);
  return {
    mean: (x) =>
      index ? engine.scatter(x, index, { ...options, reduce: "mean" }) : x.mean({ axis: 0, keepDims: true, fill: 0 }),
    spread: (y) => (batch ? engine.gather(y, batch) : y),
    count: () => (index ? engine.bincount(index, options).cast("float32") : engine.full([1], rows)),
  };
}

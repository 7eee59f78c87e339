// Gradients of the ops that sort, scan and search. Most find which element each result is, and add its gradient there.
import type { AxisOptions, BoundsOptions, Input, NanOptions, Tensor, Winners } from "../../core/index.js";
import type { Floats } from "../../nn/check.js";
import { along, axisOf, type Recorder } from "../rule.js";

type Numbers = Tensor<"int32">;

const winnersOf = (t: Recorder): Numbers => t.index((t.result as Winners<Tensor>).arg);

export function sort(t: Recorder, x: Floats, { axis = -1 }: AxisOptions = {}): void {
  const arg = winnersOf(t);
  t.on(x, [], (g) =>
    x.shape.length > 0 ? t.engine.argBackward(g, arg, { axis, size: x.shape.at(axis) as number }) : g,
  );
}

export function scatterTopK(t: Recorder, src: Floats): void {
  const arg = winnersOf(t);
  t.on(src, [], (g) => t.engine.argBackward(g.reshape([-1]), arg.reshape([-1]), { size: src.shape[0] as number }));
}

/** A quantile lies between two members of its group, which share its gradient. A NaN that wins gets it all. */
export function scatterQuantile(
  t: Recorder,
  src: Floats,
  given: Input,
  { q, bounds, nan }: { q: number } & BoundsOptions & NanOptions,
): void {
  const [{ engine }, index, size] = [t, t.index(given), t.y.shape[0] as number];
  t.on(src, [src], (g, x) => {
    // Skipped elements get a group of their own, after the others.
    const group = engine.gather(engine.arange(size), index, { bounds, fill: bounds === "skip" ? size : undefined });
    const { order, offsets } = engine.groupBy(group, { size: size + 1, by: x });
    const start = offsets.slice({ end: size });
    const all = offsets.slice({ start: 1, end: size + 1 }).sub(start);
    // NaNs sort after the numbers.
    const numbers = all.sub(engine.scatter(x.isNaN().cast("int32"), group, { size, bounds: "skip" }));
    const [count, between] = [nan === "ignore" ? numbers : all, numbers.sub(1).cast("float32").mul(q)];
    const place = engine.where(count.eq(numbers), between, numbers.cast("float32"));
    const [lower, upperShare] = [place.floor().cast("int32").minimum(count.sub(1)), place.sub(place.floor())];
    const member = (rank: Numbers): Numbers =>
      engine.gather(order, engine.where(count.gt(0), start.add(rank), -1), { bounds: "skip", fill: -1 });
    const members = engine.concat([member(lower), member(lower.add(1).minimum(count.sub(1)))]);
    return engine.argBackward(engine.concat([g.sub(g.mul(upperShare)), g.mul(upperShare)]), members, {
      size: x.shape[0] as number,
    });
  });
}

export function scan(
  t: Recorder,
  x: Floats,
  options: AxisOptions & { reduce?: string; offsets?: Input; exclusive?: boolean } = {},
): void {
  const [{ engine }, { reduce = "sum", exclusive }] = [t, options];
  const [axis, offsets] = [
    axisOf(options.axis ?? 0, x.shape),
    options.offsets === undefined ? undefined : t.index(options.offsets),
  ];
  const size = x.shape[axis] as number;
  function reversed<T extends Tensor>(values: T, over: number): T {
    const count = values.shape[over] as number;
    return engine.gather(
      values,
      engine
        .arange(count)
        .neg()
        .add(count - 1),
      { axis: over },
    ) as Tensor as T;
  }
  if (reduce === "sum") {
    // An element is in each later sum, so its gradient is the same scan from the other end.
    t.on(x, [], (g) => {
      const fromEnd = offsets && reversed(offsets.cast("int32").neg().add(size), 0);
      return reversed(engine.scan(reversed(g, axis), { axis, offsets: fromEnd, exclusive }), axis);
    });
    return;
  }
  // Each result is the latest element that began a segment or changed the result.
  t.on(x, [t.y], (g, y) => {
    const numbers = engine.arange(size).reshape(along(x.shape, axis));
    const before = engine.gather(y, engine.arange(size).sub(1), { axis, bounds: "skip" });
    const isNew = y
      .ne(before)
      .and(before.isNaN().not())
      .or(engine.scan(numbers, { axis, offsets, reduce: "min" }).eq(numbers));
    return engine.argBackward(g, engine.scan(engine.where(isNew, numbers, 0), { axis, reduce: "max" }), { axis, size });
  });
}

/** A distance grows along the line between its two points. It has no gradient where it is 0, or is padding. */
export function nearest(t: Recorder, points: Input, { queries = points }: { queries?: Input }): void {
  const [{ engine }, neighbors] = [t, t.index((t.result as { index: Tensor }).index)];
  const on = t.on.through([points, queries, t.y], (g, from, to, distance) => {
    const graph = engine.graph({ neighbors, numSrc: from.shape[0] as number, numDst: to.shape[0] as number });
    const pull = engine.where(distance.gt(0).and(distance.isFinite()), g.div(distance), 0);
    return { graph, edge: engine.edgeApply(graph, from, to, { op: "sub" }).mul(pull.reshape([graph.numEdges, 1])) };
  });
  on(points, [], ({ graph, edge }) => engine.aggregate(graph.reverse(), null, { edge }));
  on(queries, [], ({ edge }) =>
    edge
      .reshape([...neighbors.shape, edge.shape[1] as number])
      .sum({ axis: 1 })
      .neg(),
  );
}

// Gradients of the ops that only move values. Each sends the gradient back to where its element came from.
import type { AxisOptions, BoundsOptions, Engine, Input } from "../../core/index.js";
import type { Floats } from "../../nn/check.js";
import { axisOf, countOf, type Recorder, shapeOf, sumTo } from "../rule.js";

export function unchanged(t: Recorder, x: Floats): void {
  t.on(x, [], (g) => g);
}

export function gather(
  t: Recorder,
  x: Floats,
  given: Input,
  { axis = 0, bounds }: AxisOptions & BoundsOptions = {},
): void {
  const [index, { shape }, at] = [t.index(given), x, axisOf(axis, x.shape)];
  const [outer, count, inner] = [shape.slice(0, at), index.shape, shape.slice(at + 1)].map(countOf) as [
    number,
    number,
    number,
  ];
  t.on(x, [], (g) =>
    t.engine.scatter(g.reshape([outer, count, inner]), index.reshape([count]), { axis: 1, size: shape[at], bounds }),
  );
}

export function gatherElements(
  t: Recorder,
  x: Floats,
  given: Input,
  { axis, bounds }: AxisOptions & BoundsOptions = {},
): void {
  const [{ engine }, index] = [t, t.index(given)];
  t.on(x, [], (g) => engine.scatterElements(g, index, { reduce: "sum", base: engine.full(x.shape, 0), axis, bounds }));
}

export function gatherND(
  t: Recorder,
  x: Floats,
  given: Input,
  { batchDims = 0, bounds }: { batchDims?: number } & BoundsOptions = {},
): void {
  const [{ engine }, index, { shape }] = [t, t.index(given), x];
  t.on(x, [], (g) => {
    if (batchDims === 0) return engine.scatterND(g, index, { reduce: "sum", shape, bounds });
    // scatterND has no batch axes. The same gather of the slices' numbers says which slice each came from.
    const named = shape.slice(0, batchDims + (index.shape.at(-1) as number));
    const [size, fill] = [countOf(named), bounds === "skip" ? -1 : undefined];
    const slices = engine.gatherND(engine.arange(size).reshape(named), index, { batchDims, bounds, fill });
    const count = countOf(slices.shape);
    return engine.scatter(g.reshape([count, countOf(shape.slice(named.length))]), slices.reshape([count]), {
      size,
      bounds: "skip",
    });
  });
}

export function segmentExpand(t: Recorder, x: Floats, given: Input, { axis }: AxisOptions = {}): void {
  const offsets = t.index(given);
  t.on(x, [], (g) => t.engine.segmentReduce(g, offsets, { axis }));
}

export function concat(t: Recorder, xs: readonly Input[], { axis = 0 }: AxisOptions = {}): void {
  let end = 0;
  for (const x of xs) {
    const start = end;
    end += shapeOf(t, x).at(axis) as number;
    const part = { axis, start, end };
    t.on(x, [], (g) => g.slice(part));
  }
}

/** Undoes a slice: makes `axis` so long, with g at every `step` from `start` on and 0 elsewhere. */
export function unslice(engine: Engine, g: Floats, axis: number, length: number, start = 0, step = 1): Floats {
  const places = engine.arange(length).sub(start);
  const index = step === 1 ? places : engine.where(places.mod(step).eq(0), places.floorDiv(step), -1);
  return engine.gather(g, index, { axis, bounds: "skip" });
}

export function slice(
  t: Recorder,
  x: Floats,
  { axis = 0, start = 0, step = 1 }: AxisOptions & { start?: number; step?: number } = {},
): void {
  const length = x.shape.at(axis) as number;
  const first = Math.min(Math.max(start < 0 ? start + length : start, 0), length);
  t.on(x, [], (g) => unslice(t.engine, g, axis, length, first, Math.min(step, length || 1)));
}

export function transpose(t: Recorder, x: Floats, { axes }: { axes?: readonly number[] } = {}): void {
  const order = axes?.map((axis) => axisOf(axis, x.shape));
  t.on(x, [], (g) => g.transpose({ axes: order?.map((_, axis) => order.indexOf(axis)) }));
}

export function broadcastTo(t: Recorder, x: Floats): void {
  t.on(x, [], (g) => sumTo(g, x.shape));
}

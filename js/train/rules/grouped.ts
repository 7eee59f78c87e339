// Gradients of the ops that work on groups. Each says how it divides its elements; `reducers.ts` has the rest.
import type { AlongOptions, AxisOptions, BoundsOptions, Input, Tensor } from "../../core/index.js";
import type { Floats } from "../../nn/check.js";
import { along, axisOf, countOf, type Recorder, shapeOf } from "../rule.js";
import { unslice } from "./moves.js";
import { type Grouping, type Options, softmaxBackward, throughReduction } from "./reducers.js";

type Indexed = Options & AxisOptions & BoundsOptions;

/** The options of a gather that undoes a scatter with these `bounds`. */
const undoing = (bounds: BoundsOptions["bounds"], fill: number): BoundsOptions & { fill?: number } =>
  bounds === "skip" ? { bounds, fill } : { bounds };

function byIndex(
  t: Recorder,
  shape: readonly number[],
  index: Tensor,
  size: number,
  { axis = 0, bounds }: Indexed,
): Grouping {
  return {
    members: along(shape, axisOf(axis, shape)),
    fold: (values, reduce, fill) =>
      t.engine.scatter(values, index, { axis, size, bounds, reduce, fill }) as typeof values,
    spread: (values, fill) => t.engine.gather(values, index, { axis, ...undoing(bounds, fill) }) as typeof values,
  };
}

function byOffsets(t: Recorder, shape: readonly number[], given: Input, axis = 0): Grouping {
  const offsets = t.index(given);
  return {
    members: along(shape, axisOf(axis, shape)),
    fold: (values, reduce, fill) => t.engine.segmentReduce(values, offsets, { axis, reduce, fill }) as typeof values,
    spread: (values) => t.engine.segmentExpand(values, offsets, { axis, size: shape.at(axis) }) as typeof values,
  };
}

function byAxis(t: Recorder, shape: readonly number[], axis: number): Grouping {
  return {
    members: along(shape, axis),
    result: shape.map((size, k) => (k === axis ? 1 : size)),
    fold: (values, reduce, fill) => t.engine.reduce(values, { axis, keepDims: true, reduce, fill }) as typeof values,
    spread: (values) => values,
  };
}

export function scatter(t: Recorder, src: Input, index: Input, options: Indexed = {}): void {
  const [shape, size] = [shapeOf(t, src), t.y.shape.at(options.axis ?? 0) as number];
  throughReduction(t, src, shape, byIndex(t, shape, t.index(index), size, options), options);
}

export function segmentReduce(t: Recorder, src: Floats, offsets: Input, options: Indexed = {}): void {
  throughReduction(t, src, src.shape, byOffsets(t, src.shape, offsets, options.axis), options);
}

export function reduce(t: Recorder, x: Floats, options: Options & AlongOptions = {}): void {
  const shape = options.axis === undefined || x.shape.length === 0 ? [countOf(x.shape)] : x.shape;
  throughReduction(t, x, shape, byAxis(t, shape, axisOf(options.axis ?? 0, shape)), options);
}

export function scatterND(t: Recorder, src: Input, given: Input, options: Indexed): void {
  const [{ engine }, index, { bounds }, { shape }, members] = [t, t.index(given), options, t.y, shapeOf(t, src)];
  const groups: Grouping = {
    members,
    fold: (values, reduce, fill) => engine.scatterND(values, index, { shape, bounds, reduce, fill }) as typeof values,
    spread: (values, fill) => engine.gatherND(values, index, undoing(bounds, fill)) as typeof values,
  };
  throughReduction(t, src, members, groups, options);
}

/** The elements are the corner of `src` that has the index's shape. 0-d acts as length 1. */
export function scatterElements(t: Recorder, src: Input, given: Input, options: Indexed): void {
  const [{ engine }, kept, { axis, bounds }] = [t, t.index(given), options];
  const atLeast1d = (shape: readonly number[]): readonly number[] => (shape.length > 0 ? shape : [1]);
  const [members, whole, result] = [atLeast1d(kept.shape), atLeast1d(shapeOf(t, src)), atLeast1d(t.y.shape)];
  if (countOf(members) === 0) {
    t.on(src, [], () => engine.full(whole, 0));
    t.on(options.base, [], (g) => g);
    return;
  }
  const index = t.index(kept.reshape(members));
  const cut = members.flatMap((size, k) => (size === whole[k] ? [] : [k]));
  const groups: Grouping = {
    members,
    result,
    enter: (x) => cut.reduce((part, k) => part.slice({ axis: k, end: members[k] }), x.reshape(whole)),
    leave: (g) => cut.reduce((part, k) => unslice(engine, part, k, whole[k] as number), g),
    fold(values, reduce, fill) {
      const base = engine.full(result, fill, { dtype: values.dtype });
      return engine.scatterElements(values, index, { axis, bounds, reduce, base, includeSelf: false }) as typeof values;
    },
    spread: (values, fill) => engine.gatherElements(values, index, { axis, ...undoing(bounds, fill) }) as typeof values,
  };
  throughReduction(t, src, members, groups, options);
}

type SoftmaxOptions = AxisOptions & { log?: boolean; size?: number };

function throughSoftmax(t: Recorder, x: Floats, groups: Grouping, log?: boolean): void {
  t.on(x, [t.y], (g, y) => softmaxBackward(t.engine, groups, g, y, log));
}

export function scatterSoftmax(t: Recorder, src: Floats, index: Input, { axis, log, size }: SoftmaxOptions = {}): void {
  // Counting a host index gives the size that it implies.
  const groups = size ?? (t.engine.bincount(index).shape[0] as number);
  throughSoftmax(t, src, byIndex(t, src.shape, t.index(index), groups, { axis }), log);
}

export function segmentSoftmax(t: Recorder, src: Floats, offsets: Input, { axis, log }: SoftmaxOptions = {}): void {
  throughSoftmax(t, src, byOffsets(t, src.shape, offsets, axis), log);
}

export function softmax(t: Recorder, x: Floats, { axis = -1, log }: SoftmaxOptions = {}): void {
  throughSoftmax(t, x, byAxis(t, x.shape, axisOf(axis, x.shape)), log);
}

// The ops that work along axes: reductions, softmax, running sums and sorts.
import type { Tensor } from "../../core/index.js";
import type { Context } from "../context.js";
import {
  areOnHost,
  axisOf,
  countOf,
  filled,
  type Item,
  itemsOf,
  onEngine,
  replaced,
  upTo,
  type Value,
} from "../value.js";
import { cast, multiply } from "./each.js";
import { flag, int, type Op, op, optional } from "./op.js";
import { axesOf, flip, reshape } from "./shapes.js";

type Along = { axis: number[]; keepDims: true };

/** Before opset 18 the axes are an attribute. `ofItems` serves a list of sizes that is reduced to one. */
function reducing(run: (c: Context, x: Value, along: Along) => Tensor, ofItems?: (a: bigint, b: bigint) => bigint): Op {
  return op(
    [1, 2],
    { axes: optional("ints"), keepdims: flag(1), noop_with_empty_axes: flag() },
    (c, [x, listed], given) => {
      const chosen = given.axes ?? (listed && countOf(listed.shape) > 0 ? c.numbers(listed) : []);
      const axes = chosen.length || given.noop_with_empty_axes ? axesOf(chosen, x.shape.length) : upTo(x.shape.length);
      const shape = x.shape.flatMap((size, axis) => (!axes.includes(axis) ? [size] : given.keepdims ? [1] : []));
      if (ofItems && x.dtype === "int64" && countOf(shape) === 1 && countOf(x.shape) > 0 && areOnHost([x], 1))
        return filled((itemsOf(x) as bigint[]).reduce(ofItems), x.dtype, shape);
      // With no axis to reduce, each element is a group of its own.
      const groups = axes.length ? x : reshape(c, x, [countOf(x.shape), 1]);
      const tensor = run(c, groups, { axis: axes.length ? axes : [1], keepDims: true });
      return onEngine(tensor.reshape(shape), x.dtype);
    },
  );
}

/** What an empty axis gives for a min or max. */
function emptyFor({ dtype }: Value, isMax: boolean): number {
  if (dtype === "float32" || dtype === "bool") return dtype === "bool" ? Number(!isMax) : isMax ? -Infinity : Infinity;
  return isMax ? -(2 ** 31) : 2 ** 31 - 1;
}

/** Only int64 may not wrap. */
const wrapping = ({ dtype }: Value): { dtype?: "int32" } =>
  dtype === "float32" || dtype === "int64" ? {} : { dtype: "int32" };
const sum = (c: Context, x: Value, along: Along): Tensor => c.tensor(x).sum({ ...along, ...wrapping(x) });
/** Integers go through floats, and are cut back. */
const inFloats = (f: (x: Tensor, along: Along) => Tensor) => (c: Context, x: Value, along: Along) =>
  c.tensor(cast(c, onEngine(f(c.tensor(x).cast("float32"), along)), x.dtype));

const winner = (name: "argmax" | "argmin"): Op =>
  op(1, { axis: int(0), keepdims: flag(1), select_last_index: flag() }, (c, [x], given) => {
    const axis = axisOf(given.axis, x.shape.length);
    const found = c.tensor(given.select_last_index ? flip(c, x, axis) : x)[name]({ axis, keepDims: !!given.keepdims });
    return onEngine(given.select_last_index ? found.neg().add((x.shape[axis] as number) - 1) : found, "int64");
  });

const softmax = (log: boolean): Op =>
  op(1, { axis: int(-1) }, (c, [x], { axis }) => onEngine(c.floats(x).softmax({ axis, log })));

export const REDUCTIONS: Record<string, Op> = {
  ReduceSum: reducing(sum, (a, b) => a + b),
  ReduceProd: reducing(
    (c, x, along) => c.tensor(x).prod({ ...along, ...wrapping(x) }),
    (a, b) => a * b,
  ),
  ReduceMax: reducing(
    (c, x, along) => c.tensor(x).max({ ...along, fill: emptyFor(x, true) }),
    // biome-ignore lint/complexity/useMathMinMax: they are bigints
    (a, b) => (a > b ? a : b),
  ),
  ReduceMin: reducing(
    (c, x, along) => c.tensor(x).min({ ...along, fill: emptyFor(x, false) }),
    // biome-ignore lint/complexity/useMathMinMax: they are bigints
    (a, b) => (a < b ? a : b),
  ),
  ReduceMean: reducing((c, x, along) => {
    if (x.dtype === "float32") return c.tensor(x).mean({ ...along, fill: NaN });
    const [total, count] = [c.tensor(x).sum(along), countOf(along.axis.map((axis) => x.shape[axis] as number))];
    return total.abs().floorDiv(count).mul(total.sign());
  }),
  ReduceL1: reducing((c, x, along) => sum(c, onEngine(c.tensor(x).abs(), x.dtype), along)),
  ReduceL2: reducing(inFloats((x, along) => x.norm(along))),
  ReduceSumSquare: reducing((c, x, along) => sum(c, multiply(c, x, x), along)),
  ReduceLogSumExp: reducing(inFloats((x, along) => x.logsumexp(along))),
  ArgMax: winner("argmax"),
  ArgMin: winner("argmin"),
  Softmax: softmax(false),
  LogSoftmax: softmax(true),
  CumSum: op(2, { exclusive: flag(), reverse: flag() }, (c, [x, given], { exclusive, reverse }) => {
    const axis = axisOf(c.number(given), x.shape.length);
    const turned = (value: Value): Value => (reverse ? flip(c, value, axis) : value);
    return turned(
      onEngine(c.engine.scan(c.tensor(turned(x)), { axis, exclusive: !!exclusive, ...wrapping(x) }), x.dtype),
    );
  }),
  TopK: op(
    2,
    { axis: int(-1), largest: flag(1), sorted: flag(1) },
    (c, [x, count], given) => {
      const [axis, k] = [axisOf(given.axis, x.shape.length), c.number(count)];
      if (k === 0)
        return [x.dtype, "int64" as const].map((dtype) => filled(0 as Item, dtype, replaced(x.shape, axis, 0)));
      const { values, arg } = c.engine.topK(c.tensor(x), { axis, k, largest: !!given.largest });
      return [onEngine(values, x.dtype), onEngine(arg, "int64")];
    },
    { outputs: 2 },
  ),
};

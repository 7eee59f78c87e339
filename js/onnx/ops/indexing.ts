// The ops that gather and scatter by an index, or pick by a mask.
//
// Exporters write the work on whole rows as work on single elements, with an index that is broadcast across the columns.
// Such an index is put back to one entry for each row, so that the engine sees an ordinary gather or scatter.
import type { Tensor } from "../../core/index.js";
import { show } from "../../shared/show.js";
import type { Context } from "../context.js";
import {
  areOnHost,
  axisOf,
  countOf,
  filled,
  isSame,
  itemsOf,
  misfit,
  moved,
  onEngine,
  ones,
  onHost,
  repeatedIn,
  replaced,
  type Value,
} from "../value.js";
import { add, cast, choose, extreme, multiply, saturated, sharedKind } from "./each.js";
import { choice, int, type Op, op, optional } from "./op.js";
import { reshape, take } from "./shapes.js";

const REDUCTIONS = { none: "replace", add: "sum", mul: "prod", max: "max", min: "min" } as const;
type Reduction = (typeof REDUCTIONS)[keyof typeof REDUCTIONS];
const reduction = choice("none", "add", "mul", "max", "min");

/** The index as a list, if it names whole slices of `x` along `axis`. */
function slicesNamed(index: Value, x: Value, axis: number): Value | undefined {
  const isWhole = isSame(replaced(index.shape, axis, 0), replaced(x.shape, axis, 0));
  if (!isWhole || countOf(replaced(index.own, axis)) !== 1) return undefined;
  const [shape, own] = [[index.shape[axis] as number], [index.own[axis] as number]];
  return { ...index, shape, own, tensor: index.tensor?.reshape(own) };
}

/** A scatter with a base, which integers may not wrap in. */
function onBase(
  c: Context,
  base: Value,
  updates: Value,
  reduce: Reduction,
  scatter: (src: Tensor, base: Tensor) => Tensor,
): Value {
  const [src, start, dtype] = [c.tensor(updates), c.tensor(base), sharedKind([base, updates])];
  const mayWrap = dtype !== "float32" && (reduce === "sum" || reduce === "prod");
  const result = scatter(src, start);
  return onEngine(
    mayWrap ? c.exact(result, dtype, () => scatter(src.cast("float32"), start.cast("float32"))) : result,
    dtype,
  );
}

/** The base comes in afterwards, so that the scatter itself can fuse with the work on its rows. */
function scatterSlices(c: Context, base: Value, list: Value, updates: Value, axis: number, reduce: Reduction): Value {
  const [size, dtype, constant] = [base.shape[axis] as number, sharedKind([base, updates]), repeatedIn(updates)];
  const [index, options] = [c.index(list, size), { axis, reduce, bounds: "wrap" } as const];
  if (
    reduce === "replace" ||
    reduce === "prod" ||
    dtype === "bool" ||
    (reduce === "sum" && !["float32", "int64"].includes(dtype))
  )
    return onBase(c, base, updates, reduce, (src, base) => src.scatter(index, { ...options, base }));

  function scattered(fill?: number): Value {
    const lead = updates.lead === axis && isSame(updates.own, updates.shape) ? axis : 0;
    const rows = lead ? (updates.tensor as Tensor) : c.tensor(updates);
    return onEngine(moved(rows.scatter(index, { ...options, axis: axis - lead, size, fill }), 0, lead), dtype);
  }
  const counts = (): Value =>
    onEngine(
      c.engine.bincount(index, { size, bounds: "wrap" }).reshape(replaced(ones(base.shape.length), axis, size)),
      "int64",
    );
  if (reduce === "sum") {
    const isCount = Number.isFinite(Number(constant));
    const sums = isCount
      ? { ...multiply(c, cast(c, counts(), dtype), filled(constant as number, dtype)), shape: base.shape }
      : scattered();
    return Number(repeatedIn(base)) === 0 ? sums : add(c, sums, base);
  }
  const isMax = reduce === "max";
  if (constant !== undefined) {
    // torch leaves the base out of a max by first putting the lowest number wherever the index points.
    const given = filled(constant, dtype);
    const bound = saturated(given, isMax);
    const isNamed = onEngine(c.core(counts()).gt(0));
    return { ...choose(c, isNamed, extreme(c, isMax, base, bound), base), isSaturated: repeatedIn(bound) !== constant };
  }
  const fill = dtype === "float32" ? (isMax ? -Infinity : Infinity) : isMax ? -(2 ** 31) : 2 ** 31 - 1;
  const found = scattered(fill);
  const result = extreme(c, isMax, found, { ...base, isSaturated: false });
  if (!base.isSaturated) return result;
  const isEnd = c
    .core(result)
    .eq(-(2 ** 31))
    .or(c.core(result).eq(2 ** 31 - 1));
  return {
    ...result,
    tensor: c.guard(c.core(result), isEnd, "an int64 does not fit in the 32 bits that strew works in"),
  };
}

function scatterElements(
  c: Context,
  base: Value,
  index: Value,
  updates: Value,
  axis: number,
  reduce: Reduction,
): Value {
  if (!isSame(index.shape, updates.shape))
    misfit(`its index is ${show(index.shape)}, but its updates are ${show(updates.shape)}`);
  const list = slicesNamed(index, base, axis);
  if (list) return scatterSlices(c, base, list, updates, axis, reduce);
  const places = c.index(index, base.shape[axis] as number);
  return onBase(c, base, updates, reduce, (src, base) =>
    c.engine.scatterElements(src, places, { axis, reduce, base, bounds: "wrap" }),
  );
}

function scatterND(c: Context, base: Value, index: Value, updates: Value, reduce: Reduction): Value {
  const [count, row] = [countOf(index.shape), base.shape.slice(1)];
  if (index.shape.at(-1) === 1 && base.shape.length > 0 && isSame(updates.shape, [...index.shape.slice(0, -1), ...row]))
    return scatterSlices(c, base, reshape(c, index, [count]), reshape(c, updates, [count, ...row]), 0, reduce);
  return onBase(c, base, updates, reduce, (src, base) =>
    c.engine.scatterND(src, c.tensor(index), { reduce, base, bounds: "wrap" }),
  );
}

const isZero = (value: Value): boolean => !!value.items?.every((item) => Number(item) === 0);

/**
 * `addend` is given if the scatter may stand for a sum: see sums.ts. ONNX leaves open what a repeated index does here.
 * No model adds its scatter to zeros but through that exporter, so then it is a sum. Otherwise the file cannot tell.
 */
function scattering(
  c: Context,
  [base, index, updates, addend]: [Value, Value, Value, ...(Value | undefined)[]],
  reduce: Reduction,
  scatter: (base: Value, index: Value, updates: Value, reduce: Reduction) => Value,
): Value {
  if (!addend || !isZero(base) || !isSame(addend.shape, base.shape)) return scatter(base, index, updates, reduce);
  if (isZero(addend)) return scatter(base, index, updates, "sum");
  const counts = scatter(filled(0, "int64", base.shape), index, filled(1, "int64", updates.shape), "sum");
  const problem =
    "its index names a place twice, and the file does not say whether to add or to replace. torch's older exporter " +
    "writes index_add and index_put like this; use scatter_add, and export with opset_version=18";
  const result = scatter(base, index, updates, reduce);
  return onEngine(c.guard(c.tensor(result), c.core(counts).gt(1), problem), result.dtype);
}

/** The flat positions of the elements that are not 0. Their number has to be read back. */
function nonZero(c: Context, x: Value): Value {
  if (areOnHost([x], 0))
    return onHost(
      itemsOf(x).flatMap((item, at) => (Number(item) === 0 ? [] : [at])),
      "int64",
    );
  const find = (): Value[] => {
    const { count, index } = c.engine.nonzero(c.tensor(x).cast("bool"));
    return [onEngine(count), onEngine(index)];
  };
  const [count, index] = c.remember("nonzero", [x], find, 2) as [Value, Value];
  return onEngine(c.tensor(index).slice({ end: c.number(count) }), "int64");
}

export const INDEXING: Record<string, Op> = {
  GatherElements: op(2, { axis: int(0) }, (c, [x, index], given) => {
    const axis = axisOf(given.axis, x.shape.length);
    const list = slicesNamed(index, x, axis);
    if (list) return take(c, x, list, axis);
    return onEngine(
      c.engine.gatherElements(c.tensor(x), c.index(index, x.shape[axis] as number), { axis, bounds: "wrap" }),
      x.dtype,
    );
  }),
  GatherND: op(2, { batch_dims: int(0) }, (c, [x, index], { batch_dims }) => {
    if (batch_dims === 0 && index.shape.at(-1) === 1 && x.shape.length > 0)
      return take(c, x, reshape(c, index, index.shape.slice(0, -1)), 0);
    return onEngine(
      c.engine.gatherND(c.tensor(x), c.tensor(index), { batchDims: batch_dims, bounds: "wrap" }),
      x.dtype,
    );
  }),
  ScatterElements: op(3, { axis: int(0), reduction }, (c, inputs, { axis, reduction }) =>
    scattering(c, inputs, REDUCTIONS[reduction], (base, index, updates, reduce) =>
      scatterElements(c, base, index, updates, axisOf(axis, base.shape.length), reduce),
    ),
  ),
  ScatterND: op(3, { reduction }, (c, inputs, { reduction }) =>
    scattering(c, inputs, REDUCTIONS[reduction], (...given) => scatterND(c, ...given)),
  ),
  NonZero: op(1, {}, (c, [x]) => {
    const places = nonZero(c, x);
    const row = reshape(c, places, [1, ...places.shape]);
    if (x.shape.length < 2) return x.shape.length ? row : filled(0, "int64", [0, ...places.shape]);
    const along = (size: number, axis: number): Tensor =>
      c
        .tensor(row)
        .floorDiv(countOf(x.shape.slice(axis + 1)) || 1)
        .mod(size || 1);
    return onEngine(c.engine.concat(x.shape.map(along)), "int64");
  }),
  Compress: op(2, { axis: optional("int") }, (c, [x, mask], { axis }) =>
    axis === undefined
      ? take(c, reshape(c, x, [countOf(x.shape)]), nonZero(c, mask), 0)
      : take(c, x, nonZero(c, mask), axisOf(axis, x.shape.length)),
  ),
};

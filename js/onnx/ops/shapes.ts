// The ops that move elements about, or only change their shape.
import type { Tensor } from "../../core/index.js";
import { refuse } from "../../nn/files/errors.js";
import { show } from "../../shared/show.js";
import type { Context } from "../context.js";
import {
  areOnHost,
  axisOf,
  checkedShape,
  commonShape,
  countOf,
  filled,
  type Item,
  isSame,
  itemsOf,
  misfit,
  moved,
  onEngine,
  ones,
  onHost,
  padded,
  replaced,
  type Shape,
  upTo,
  type Value,
} from "../value.js";
import { choose, sharedKind } from "./each.js";
import { choice, flag, int, type Op, op, optional } from "./op.js";

/** A broadcast stays one if there is a single element, or if only axes of 1 come and go. */
export function reshape(c: Context, x: Value, shape: Shape): Value {
  if (isSame(x.shape, shape)) return x;
  if (countOf(checkedShape(shape)) !== countOf(x.shape))
    misfit(`${show(x.shape)} cannot be reshaped to ${show(shape)}`);
  const [longAxes, longOwn] = [x.shape.filter((size) => size !== 1), x.own.filter((_, axis) => x.shape[axis] !== 1)];
  const keepsAxes = isSame(
    longAxes,
    shape.filter((size) => size !== 1),
  );
  const own = keepsAxes
    ? shape.map((size) => (size === 1 ? 1 : (longOwn.shift() as number)))
    : countOf(x.own) === 1
      ? ones(shape.length)
      : undefined;
  if (own) return { ...x, shape, own, lead: 0, tensor: x.tensor && moved(x.tensor, 0, x.lead ?? 0).reshape(own) };
  return areOnHost([x], 0) ? onHost(itemsOf(x), x.dtype, shape) : onEngine(c.tensor(x).reshape(shape), x.dtype);
}

export function expand(c: Context, x: Value, sizes: Shape): Value {
  const shape = checkedShape(commonShape([x.shape, checkedShape(sizes)]));
  return isSame(shape, x.shape) ? x : { ...reshape(c, x, padded(x.shape, shape.length)), shape };
}

/** The slices of `x` at the entries of `index`, which count from the back if they are negative. */
export function take(c: Context, x: Value, index: Value, axis: number): Value {
  const [size, shape] = [x.shape[axis] as number, checkedShape(replaced(x.shape, axis, ...index.shape))];
  const places = areOnHost([index], 0) ? itemsOf(index).map((item) => Number(item) + (item < 0 ? size : 0)) : undefined;
  if (places?.some((place) => place < 0 || place >= size))
    refuse("INDEX_OUT_OF_RANGE", `the index is ${show(itemsOf(index))}, but the axis has ${size}`);
  if (places && areOnHost([x], countOf(shape))) {
    const [items, inner] = [itemsOf(x), countOf(x.shape.slice(axis + 1))];
    const slices = upTo(countOf(x.shape.slice(0, axis))).flatMap((outer) =>
      places.map((place) => (outer * size + place) * inner),
    );
    return onHost(
      slices.flatMap((start) => items.slice(start, start + inner)),
      x.dtype,
      shape,
    );
  }
  if (places?.length === 1) return reshape(c, slice(c, x, axis, places[0] as number, 1), shape);
  const isToEdges = x.dtype === "float32" && index.shape.length === 1 && countOf(index.shape) > size;
  const lead = isToEdges && axis < x.shape.length - 1 ? axis : 0;
  const tensor = moved(c.tensor(x), lead, 0).gather(c.index(index, size), { axis: axis - lead, bounds: "wrap" });
  return { dtype: x.dtype, shape, own: shape, lead, tensor };
}

/** `count` slices, which exist. */
export function slice(c: Context, x: Value, axis: number, start: number, count: number, step = 1): Value {
  const shape = replaced(x.shape, axis, count);
  if (count === x.shape[axis] && step > 0) return x;
  if (x.own[axis] === 1) return { ...x, shape };
  if (areOnHost([x], 0) && count > 0) {
    const [items, size, inner] = [itemsOf(x), x.shape[axis] as number, countOf(x.shape.slice(axis + 1))];
    const from = (at: number): number =>
      (Math.floor(at / inner / count) * size + start + (Math.floor(at / inner) % count) * step) * inner + (at % inner);
    return onHost(
      upTo(countOf(shape)).map((at) => items[from(at)] as Item),
      x.dtype,
      shape,
    );
  }
  if (count === 0) return filled(0, x.dtype, shape);
  const last = start + (count - 1) * step;
  const end = step > 0 ? last + 1 : last > 0 ? last - 1 : undefined;
  const tensor = c.core(x).slice({ axis, start, end, step: count > 1 ? step : Math.sign(step) });
  return { dtype: x.dtype, shape, own: tensor.shape, tensor };
}

export const flip = (c: Context, x: Value, axis: number): Value =>
  slice(c, x, axis, (x.shape[axis] as number) - 1, x.shape[axis] as number, -1);

function concat(c: Context, given: Value[], at: number): Value {
  const [dtype, first] = [sharedKind(given), given[0] as Value];
  const axis = axisOf(at, first.shape.length);
  // torch lets an empty list stand beside arrays of any shape.
  const parts = given.filter(({ shape }) => !isSame(shape, [0]) || first.shape.length === 1);
  if (parts.some(({ shape }) => !isSame(replaced(shape, axis, 0), replaced(first.shape, axis, 0))))
    misfit(`${parts.map(({ shape }) => show(shape)).join(" and ")} differ off axis ${axis}`);
  const shape = checkedShape(
    replaced(
      first.shape,
      axis,
      parts.reduce((size, part) => size + (part.shape[axis] as number), 0),
    ),
  );
  if (parts.length === 1) return parts[0] as Value;
  if (!areOnHost(parts, countOf(shape)) || countOf(shape.slice(0, axis)) !== 1)
    return onEngine(
      c.engine.concat(
        parts.map((part) => c.tensor(part)),
        { axis },
      ),
      dtype,
    );
  return onHost(
    parts.flatMap((part) => itemsOf(part)),
    dtype,
    shape,
  );
}

/** Each is another axis of `rank`. */
export function axesOf(axes: number[], rank: number): number[] {
  const found = axes.map((axis) => axisOf(axis, rank));
  return new Set(found).size < found.length ? misfit(`${show(axes)} names an axis twice`) : found;
}

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

/** For each place along a padded axis, where it comes from. `places` count from the first real one. */
const SOURCES = {
  constant: (places: Tensor): Tensor => places,
  edge: (places: Tensor, size: number): Tensor => places.maximum(0).minimum(size - 1),
  wrap: (places: Tensor, size: number): Tensor => places.mod(size),
  reflect: (places: Tensor, size: number): Tensor =>
    places
      .mod(Math.max(2 * size - 2, 1))
      .sub(size - 1)
      .abs()
      .neg()
      .add(size - 1),
};

export const SHAPES: Record<string, Op> = {
  Reshape: op(2, { allowzero: flag() }, (c, [x, sizes], { allowzero }) => {
    const given = c.numbers(sizes).map((size, axis) => (size === 0 && !allowzero ? (x.shape[axis] ?? NaN) : size));
    const free = given.indexOf(-1);
    return reshape(
      c,
      x,
      free < 0 ? given : replaced(given, free, countOf(x.shape) / countOf(replaced(given, free)) || 0),
    );
  }),
  Flatten: op(1, { axis: int(1) }, (c, [x], given) => {
    const axis = given.axis === x.shape.length ? given.axis : axisOf(given.axis, x.shape.length);
    return reshape(c, x, [countOf(x.shape.slice(0, axis)), countOf(x.shape.slice(axis))]);
  }),
  Squeeze: op([1, 2], {}, (c, [x, given]) => {
    const axes = given && axesOf(c.numbers(given), x.shape.length);
    if (axes?.some((axis) => x.shape[axis] !== 1)) misfit(`${show(x.shape)} is not 1 on axes ${show(axes)}`);
    return reshape(
      c,
      x,
      x.shape.filter((size, axis) => (axes ? !axes.includes(axis) : size !== 1)),
    );
  }),
  Unsqueeze: op(2, {}, (c, [x, given]) => {
    const [rank, sizes] = [x.shape.length + countOf(given.shape), [...x.shape]];
    const axes = axesOf(c.numbers(given), rank);
    return reshape(
      c,
      x,
      upTo(rank).map((axis) => (axes.includes(axis) ? 1 : (sizes.shift() as number))),
    );
  }),
  Expand: op(2, {}, (c, [x, sizes]) => expand(c, x, c.numbers(sizes))),
  Tile: op(2, {}, (c, [x, given]) => {
    const repeats = c.numbers(given);
    if (repeats.length !== x.shape.length) misfit(`${show(repeats)} are not repeats for ${show(x.shape)}`);
    return repeats.reduce((tiled, times, axis) => {
      const [outer, rest] = [countOf(tiled.shape.slice(0, axis)), countOf(tiled.shape.slice(axis))];
      if (times === 1) return tiled;
      const copies = expand(c, reshape(c, tiled, [outer, 1, rest]), [outer, times, rest]);
      return reshape(c, copies, replaced(tiled.shape, axis, times * (tiled.shape[axis] as number)));
    }, x);
  }),
  Transpose: op(1, { perm: optional("ints") }, (c, [x], { perm = upTo(x.shape.length).reverse() }) => {
    const axes = axesOf(perm, x.shape.length);
    if (axes.length !== x.shape.length) misfit(`${show(perm)} is no order of the axes of ${show(x.shape)}`);
    const turned = (sizes: Shape): Shape => axes.map((axis) => sizes[axis] as number);
    const [shape, own] = [turned(x.shape), turned(x.own)];
    if (x.items && own.filter((size) => size > 1).length < 2) return { ...x, shape, own };
    if (!areOnHost([x], 0)) return { dtype: x.dtype, shape, own, tensor: c.core(x).transpose({ axes }) };
    const items = itemsOf(x);
    const offsets = axes.reduce(
      (starts, axis) =>
        starts.flatMap((start) =>
          upTo(x.shape[axis] as number).map((i) => start + i * countOf(x.shape.slice(axis + 1))),
        ),
      [0],
    );
    return onHost(
      offsets.map((at) => items[at] as Item),
      x.dtype,
      shape,
    );
  }),
  Concat: op([1, Infinity], { axis: int() }, (c, parts, { axis }) => concat(c, parts as Value[], axis)),
  Gather: op(2, { axis: int(0) }, (c, [x, index], { axis }) => take(c, x, index, axisOf(axis, x.shape.length))),
  Slice: op([3, 5], {}, (c, [x, ...lists]) => {
    const [starts = [], ends = [], given = upTo(starts.length), steps = ones(starts.length)] = lists.map(
      (list) => list && c.numbers(list),
    );
    if ([ends, given, steps].some(({ length }) => length !== starts.length) || steps.includes(0))
      misfit("its starts, ends, axes and steps do not fit together");
    return axesOf(given, x.shape.length).reduce((part, axis, at) => {
      const [size, step] = [x.shape[axis] as number, steps[at] as number];
      const place = (i: number, least: number): number =>
        clamp(i < 0 ? i + size : i, least, step > 0 ? size : size - 1);
      const [start, end] = [place(starts[at] as number, 0), place(ends[at] as number, step > 0 ? 0 : -1)];
      return slice(c, part, axis, start, Math.max(0, Math.ceil((end - start) / step)), step);
    }, x);
  }),
  Split: op(
    [1, 2],
    { axis: int(0), num_outputs: optional("int") },
    (c, [x, given], attributes, { outputs }) => {
      const axis = axisOf(attributes.axis, x.shape.length);
      const [size, most] = [
        x.shape[axis] as number,
        Math.ceil((x.shape[axis] as number) / (attributes.num_outputs ?? outputs)),
      ];
      const sizes = given ? c.numbers(given) : upTo(outputs).map((part) => clamp(size - part * most, 0, most));
      let end = 0;
      const starts = sizes.map((size) => {
        end += size;
        return end - size;
      });
      if (end !== size || sizes.length !== outputs || sizes.some((size) => size < 0))
        misfit(`${outputs} parts of ${show(sizes)} do not make ${size}`);
      return sizes.map((count, part) => slice(c, x, axis, starts[part] as number, count));
    },
    { outputs: Infinity },
  ),
  Pad: op(
    [2, 4],
    { mode: choice("constant", "reflect", "edge", "wrap") },
    (c, [x, given, fill = filled(0, x.dtype), chosen], { mode }) => {
      const [pads, axes] = [
        c.numbers(given),
        axesOf(chosen ? c.numbers(chosen) : upTo(x.shape.length), x.shape.length),
      ];
      if (pads.length !== 2 * axes.length) misfit(`${show(pads)} are not pads for ${axes.length} axes`);
      return axes.reduce((inner, axis, at) => {
        const [before, after] = [pads[at] as number, pads[at + axes.length] as number];
        // Negative pads cut, and that comes first.
        const size = checkedShape([(x.shape[axis] as number) + Math.min(before, 0) + Math.min(after, 0)])[0] as number;
        const [cut, length] = [
          slice(c, inner, axis, Math.max(-before, 0), size),
          (x.shape[axis] as number) + before + after,
        ];
        if (length === size) return cut;
        checkedShape(replaced(cut.shape, axis, length));
        const places = c.engine.arange(length).sub(Math.max(before, 0));
        const bounds = mode === "constant" ? "skip" : "error";
        const grown = onEngine(c.tensor(cut).gather(SOURCES[mode](places, size), { axis, bounds }), x.dtype);
        const isReal = places
          .ge(0)
          .and(places.lt(size))
          .reshape(replaced(ones(x.shape.length), axis, length));
        return mode === "constant" ? choose(c, onEngine(isReal), grown, reshape(c, fill, [])) : grown;
      }, x);
    },
  ),
};

// What flows between a model's nodes.
import type { Tensor } from "../core/index.js";
import { refuse } from "../nn/files/errors.js";
import { show } from "../shared/show.js";

/** The dtypes that a model computes in. On the engine, every integer is held as int32. */
export type Kind = "float32" | "bool" | "int64" | "int32" | "int16" | "int8" | "uint16" | "uint8";
export type Shape = readonly number[];
/** A float is a number. An integer is a bigint, and so is a bool: 0 or 1. */
export type Item = number | bigint;

/**
 * An array, on the host if it is a size or the like, and otherwise on the engine.
 *
 * A broadcast is not carried out until an op needs it. So the elements may be those of a smaller shape, `own`, which has
 * the same rank and a size of 1 on each axis that is repeated.
 */
export interface Value {
  dtype: Kind;
  shape: Shape;
  own: Shape;
  items?: readonly Item[];
  tensor?: Tensor;
  /**
   * The axis that `tensor` has moved to the front, if any; only floats have one. The engine fuses work on rows, so a
   * gather from [batch, nodes, features] gives [edges, batch, features], and pointwise ops and scatters take it so.
   */
  lead?: number;
  /** Set if it depends on no float input, so that work on it can be remembered. */
  origin?: Origin;
  /** Whether it depends on no input at all, not even on a size. */
  isConstant?: boolean;
  /** Whether the ends of int32 stand for those of int64 in it. Only a scatter's min or max can take it. */
  isSaturated?: boolean;
}

/** Two values with the same `id` are equal. `owner` is the id of the latest input that it depends on. */
export interface Origin {
  id: number;
  owner: number;
}

/** The most elements that are worked on on the host. */
export const FEW = 64;

export const countOf = (shape: Shape): number => shape.reduce((count, size) => count * size, 1);
/** As `countOf`, but for an empty array what its other axes span, which loops may still go through. */
export const spanOf = (shape: Shape): number => countOf(shape.map((size) => size || 1));
export const isSame = (a: Shape, b: Shape): boolean =>
  a.length === b.length && a.every((size, axis) => size === b[axis]);
export const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
export const ones = (rank: number): number[] => Array(rank).fill(1);
/** With leading axes of 1, up to `rank`. */
export const padded = (shape: Shape, rank: number): number[] => [...ones(rank - shape.length), ...shape];
export const replaced = (shape: Shape, axis: number, ...sizes: number[]): number[] => [
  ...shape.slice(0, axis),
  ...sizes,
  ...shape.slice(axis + 1),
];
export const heldAs = (dtype: Kind): "float32" | "bool" | "int32" =>
  dtype === "float32" || dtype === "bool" ? dtype : "int32";

export const misfit = (message: string): never => refuse("SHAPE_MISMATCH", message);

export function checkedShape(shape: Shape): Shape {
  if (shape.some((size) => !Number.isInteger(size) || size < 0)) misfit(`${show(shape)} is no shape`);
  if (shape.length > 8 || spanOf(shape) >= 2 ** 31)
    refuse("TOO_LARGE", `shape ${show(shape)} has over 8 axes or 2147483647 elements`);
  return shape;
}

/** Counts from the back if it is negative. */
export const axisOf = (axis: number, rank: number): number =>
  axis < -rank || axis >= rank ? misfit(`there is no axis ${axis} among ${rank}`) : axis < 0 ? axis + rank : axis;

export function commonShape(shapes: Shape[]): number[] {
  const rank = shapes.reduce((most, { length }) => Math.max(most, length), 0);
  const joined = (a: number[], b: number[]): number[] =>
    a.map((size, axis) =>
      size === 1
        ? (b[axis] as number)
        : [1, size].includes(b[axis] as number)
          ? size
          : misfit(`${shapes.map(show).join(" and ")} do not broadcast`),
    );
  return shapes.map((shape) => padded(shape, rank)).reduce(joined);
}

/** An item of any dtype, as one of `dtype`. Integers wrap. */
export function converted(item: Item, dtype: Kind): Item {
  if (dtype === "float32") return Math.fround(Number(item));
  if (dtype === "bool") return BigInt(Number(item) !== 0);
  if (!(Math.abs(Number(item)) <= 2 ** 63)) refuse("ARITHMETIC", `${item} does not fit in ${dtype}`);
  const [whole, bits] = [typeof item === "bigint" ? item : BigInt(Math.trunc(item)), Number(/\d+/.exec(dtype))];
  return dtype.startsWith("u") ? BigInt.asUintN(bits, whole) : BigInt.asIntN(bits, whole);
}

export const onHost = (items: readonly Item[], dtype: Kind, shape: Shape = [items.length]): Value => ({
  dtype,
  shape,
  own: shape,
  items: items.map((item) => converted(item, dtype)),
});

export const onEngine = (tensor: Tensor, dtype = tensor.dtype as Kind): Value => ({
  dtype,
  shape: tensor.shape,
  own: tensor.shape,
  tensor,
});

/** Moves an axis to another place. */
export function moved(tensor: Tensor, from: number, to: number): Tensor {
  if (from === to) return tensor;
  const others = replaced(upTo(tensor.shape.length), from);
  return tensor.transpose({ axes: [...others.slice(0, to), from, ...others.slice(to)] });
}

/** One item in every place. */
export const filled = (item: Item, dtype: Kind, shape: Shape = []): Value => ({
  ...onHost([item], dtype, ones(shape.length)),
  shape: checkedShape(shape),
});

/** The item of a value that is known to have the same in every place. */
export const repeatedIn = ({ items }: Value): Item | undefined => (items?.length === 1 ? items[0] : undefined);

/** The elements of a value on the host, broadcast to `shape`. */
export function itemsOf(value: Value, shape = value.shape): Item[] {
  const own = padded(value.own, shape.length);
  return upTo(countOf(shape)).map((place) => {
    let [rest, at, stride] = [place, 0, 1];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      const [size, ownSize] = [shape[axis] as number, own[axis] as number];
      [rest, at, stride] = [Math.floor(rest / size), at + (rest % ownSize) * stride, stride * ownSize];
    }
    return value.items?.[at] as Item;
  });
}

/** Whether these values can be worked on on the host, to a result of this many elements. */
export const areOnHost = (values: Value[], count: number): boolean =>
  count <= FEW && values.every(({ items, shape }) => items && spanOf(shape) <= FEW);

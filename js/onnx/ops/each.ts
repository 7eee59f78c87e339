// Functions of each element, with broadcasting, on the host or on the engine.
import type { Input, Tensor } from "../../core/index.js";
import { refuse } from "../../nn/files/errors.js";
import type { Context } from "../context.js";
import {
  checkedShape,
  commonShape,
  countOf,
  FEW,
  heldAs,
  type Item,
  itemsOf,
  type Kind,
  moved,
  onHost,
  padded,
  upTo,
  type Value,
} from "../value.js";

/** On the host, both are bigints or both are numbers. */
export type OfItems = (...items: never[]) => Item | boolean;
/** The first is a tensor. Another may be a plain number. */
export type OfTensors = (first: Tensor, ...others: never[]) => Tensor;

/** A broadcast of the inputs stays one in the result. */
export function each(
  c: Context,
  inputs: Value[],
  dtype: Kind,
  ofItems: OfItems | undefined,
  ofTensors: OfTensors,
): Value {
  const [shape, own] = [
    checkedShape(commonShape(inputs.map(({ shape }) => shape))),
    commonShape(inputs.map(({ own }) => own)),
  ];
  if (ofItems && countOf(own) <= FEW && inputs.every(({ items }) => items)) {
    const lists = inputs.map((value) => itemsOf(value, own));
    const results = upTo(countOf(own)).map((at) => ofItems(...(lists.map((items) => items[at]) as never[])));
    return {
      ...onHost(
        results.map((item) => (typeof item === "boolean" ? BigInt(item) : item)),
        dtype,
        own,
      ),
      shape,
    };
  }
  const isTurned = (value: Value): boolean => !!value.lead && value.shape.length === shape.length;
  const lead = (dtype === "float32" && inputs.find(isTurned)?.lead) || 0;
  const operands = inputs.map((value, at): Input => {
    if (isTurned(value) && value.lead === lead) return value.tensor as Tensor;
    const input = at === 0 ? c.core(value) : c.operand(value);
    return typeof input === "number"
      ? input
      : moved((input as Tensor).reshape(padded(value.own, shape.length)), lead, 0);
  });
  return { dtype, shape, own, lead, tensor: ofTensors(...(operands as [Tensor, ...never[]])) };
}

export function sharedKind(inputs: Value[]): Kind {
  const { dtype } = inputs[0] as Value;
  const other = inputs.find((value) => value.dtype !== dtype);
  return other
    ? refuse("UNSUPPORTED_DTYPE", `its inputs are ${dtype} and ${other.dtype}, but must have one dtype`)
    : dtype;
}

const asFloats = (input: Input): Input => (typeof input === "number" ? input : (input as Tensor).cast("float32"));

/** A function whose result may not fit, if its inputs are integers. */
export function arithmetic(c: Context, inputs: Value[], ofItems: OfItems | undefined, ofTensors: OfTensors): Value {
  const dtype = sharedKind(inputs);
  const checked = (...items: never[]): Item | boolean => {
    const item = (ofItems as OfItems)(...items);
    const isWrapped = dtype === "int64" && item !== BigInt.asIntN(64, item as bigint);
    return isWrapped ? refuse("ARITHMETIC", `${item} does not fit in int64`) : item;
  };
  return each(c, inputs, dtype, ofItems && checked, (...operands) => {
    const rough = (): Tensor => ofTensors(...(operands.map(asFloats) as [Tensor, ...never[]]));
    return dtype === "float32" ? ofTensors(...operands) : c.exact(ofTensors(...operands), dtype, rough);
  });
}

export const add = (c: Context, a: Value, b: Value): Value =>
  arithmetic(
    c,
    [a, b],
    (a: number, b: number) => a + b,
    (a, b) => a.add(b),
  );
export const multiply = (c: Context, a: Value, b: Value): Value =>
  arithmetic(
    c,
    [a, b],
    (a: number, b: number) => a * b,
    (a, b) => a.mul(b),
  );

/** Exporters write the ends of int64 for "no bound". */
export const saturated = (value: Value, isAbove: boolean): Value => {
  const end = isAbove ? 2n ** 31n - 1n : -(2n ** 31n);
  const clamp = (item: Item): Item => (typeof item === "bigint" && (isAbove ? item > end : item < end) ? end : item);
  return value.items ? { ...value, items: value.items.map(clamp) } : value;
};

/** The greater of the two if `isMax`, and otherwise the lesser. NaN wins. */
export function extreme(c: Context, isMax: boolean, a: Value, b: Value): Value {
  const inputs = a.items && b.items ? [a, b] : [a, b].map((value) => saturated(value, !isMax));
  const ofItems = (a: number, b: number): number => (Number.isNaN(b) || (isMax ? b > a : b < a) ? b : a);
  const name = a.dtype === "bool" ? (isMax ? "or" : "and") : isMax ? "maximum" : "minimum";
  return each(c, inputs, sharedKind(inputs), ofItems, (a, b) => a[name](b));
}

export const choose = (c: Context, mask: Value, a: Value, b: Value): Value =>
  each(
    c,
    [mask, a, b],
    sharedKind([a, b]),
    (mask: Item, a: Item, b: Item) => (mask ? a : b),
    (mask, yes: Input, no: Input) =>
      // Two plain numbers would not show their dtype.
      c.engine.where(mask, typeof yes === "number" && typeof no === "number" ? c.core(a) : yes, no),
  );

export function cast(c: Context, x: Value, dtype: Kind): Value {
  if (x.dtype === dtype) return x;
  return each(
    c,
    [x],
    dtype,
    (item: Item) => item,
    (tensor) => {
      if (dtype !== "int64")
        return tensor
          .cast(x.dtype === "float32" ? heldAs(dtype) : dtype)
          .cast(dtype)
          .cast(heldAs(dtype));
      if (x.dtype !== "float32") return tensor.cast("int32");
      const fits = tensor.ge(-(2 ** 31)).and(tensor.lt(2 ** 31));
      return c.guard(
        tensor.cast("int32"),
        fits.not(),
        "a float does not fit in the 32 bits that strew's integers have",
      );
    },
  );
}

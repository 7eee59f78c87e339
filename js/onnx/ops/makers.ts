// The ops that make arrays from numbers and sizes, and the one that branches.
import type { Tensor } from "../../core/index.js";
import { badFile, refuse } from "../../nn/files/errors.js";
import type { Context } from "../context.js";
import {
  axisOf,
  checkedShape,
  countOf,
  FEW,
  filled,
  type Item,
  misfit,
  onEngine,
  ones,
  onHost,
  padded,
  repeatedIn,
  replaced,
  upTo,
  type Value,
} from "../value.js";
import { kindOf } from "../weights.js";
import { add, cast, choose, multiply, sharedKind } from "./each.js";
import { flag, int, type Op, op, optional, required } from "./op.js";
import { expand, reshape, take } from "./shapes.js";

/** For the last two axes of `shape`: each element's column less its row. */
function diagonals({ engine }: Context, shape: readonly number[]): Tensor {
  const [rows, columns] = shape.length >= 2 ? (shape.slice(-2) as [number, number]) : misfit("it needs a matrix");
  return engine.arange(columns).sub(engine.arange(rows).reshape([rows, 1]));
}

export const MAKERS: Record<string, Op> = {
  Constant: op(
    0,
    {
      value: optional("tensor"),
      value_float: optional("float"),
      value_floats: optional("floats"),
      value_int: optional("bigint"),
      value_ints: optional("bigints"),
    },
    (c, _, { value, value_float, value_floats, value_int, value_ints }) => {
      const [items, dtype] = [
        value_floats ?? value_ints,
        (value_float ?? value_floats) === undefined ? "int64" : "float32",
      ] as const;
      const made = value ?? (items ? onHost(items, dtype) : filled((value_float ?? value_int) as Item, dtype));
      return (made.items?.length ?? 0) > FEW ? onEngine(c.tensor(made), dtype) : made;
    },
    {
      check: (given) =>
        Object.values(given).filter((value) => value !== undefined).length === 1 ||
        badFile("it needs exactly one value"),
    },
  ),
  ConstantOfShape: op(1, { value: optional("tensor") }, (c, [shape], { value = filled(0, "float32") }) =>
    expand(c, reshape(c, value, []), c.numbers(shape)),
  ),
  Shape: op(1, { start: int(0), end: optional("int") }, (_, [x], { start, end }) =>
    onHost(x.shape.slice(start, end), "int64"),
  ),
  Size: op(1, {}, (_, [x]) => filled(countOf(x.shape), "int64")),
  Range: op(3, {}, (c, [first, limit, step]) => {
    const [dtype, [from, to, by]] = [
      sharedKind([first, limit, step]),
      [first, limit, step].map((value) => c.items(reshape(c, value, []))[0] as number),
    ];
    if (!by) refuse("ARITHMETIC", "its step is 0");
    const [count = 0] = checkedShape([Math.max(0, Math.ceil(Number((to as number) - (from as number)) / Number(by)))]);
    const places = cast(
      c,
      count <= FEW ? onHost(upTo(count), "int64") : onEngine(c.engine.arange(count), "int64"),
      dtype,
    );
    const scaled = Number(by) === 1 ? places : multiply(c, places, filled(by, dtype));
    return from ? add(c, scaled, filled(from, dtype)) : scaled;
  }),
  EyeLike: op(1, { dtype: optional("int"), k: int(0) }, (c, [x], { dtype, k }) =>
    cast(c, onEngine(diagonals(c, x.shape).eq(k).reshape(x.shape)), dtype === undefined ? x.dtype : kindOf(dtype)),
  ),
  Trilu: op([1, 2], { upper: flag(1) }, (c, [x, k = filled(0, "int64")], { upper }) =>
    choose(
      c,
      onEngine(diagonals(c, x.shape)[upper ? "ge" : "le"](c.operand(reshape(c, k, [])))),
      x,
      filled(0, x.dtype),
    ),
  ),
  OneHot: op(3, { axis: int(-1) }, (c, [index, depth, values], given) => {
    const [size, rank] = [Math.trunc(c.number(depth)), index.shape.length + 1];
    const axis = axisOf(given.axis, rank);
    const entries = c
      .tensor(cast(c, index, "int64"))
      .reshape([...index.shape.slice(0, axis), 1, ...index.shape.slice(axis)]);
    const places = c.engine.arange(size).reshape(padded(replaced(ones(rank), axis, size), rank));
    const [off, on] = [0, 1].map((at) => take(c, values, filled(at, "int64"), 0)) as [Value, Value];
    return choose(c, onEngine(entries.eq(places).or(entries.eq(places.sub(size)))), on, off);
  }),
  If: op(
    1,
    { then_branch: required("graph"), else_branch: required("graph") },
    (c, [condition], { then_branch, else_branch }, { branch }) =>
      branch((repeatedIn(condition) ?? c.number(condition)) ? then_branch : else_branch),
    { outputs: Infinity, branches: true },
  ),
};

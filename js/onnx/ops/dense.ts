// Matrix products and norms.
import type { Tensor } from "../../core/index.js";
import { show } from "../../shared/show.js";
import type { Context } from "../context.js";
import { axisOf, countOf, filled, isSame, misfit, onEngine, ones, replaced, upTo, type Value } from "../value.js";
import { add, multiply, sharedKind } from "./each.js";
import { flag, float, int, type Op, op, required } from "./op.js";
import { expand, reshape } from "./shapes.js";

/** Of rank 2 and up. */
function product(c: Context, a: Value, b: Value, turned: { transposeA?: boolean; transposeB?: boolean } = {}): Value {
  const dtype = sharedKind([a, b]);
  if (dtype === "float32") {
    // Matrices that all meet the same one are one matrix.
    const isShared = a.shape.length > 2 && b.shape.length === 2;
    const rows = isShared ? reshape(c, a, [countOf(a.shape.slice(0, -1)), a.shape.at(-1) as number]) : a;
    const result = c.tensor(rows).matmul(c.tensor(b), turned);
    return onEngine(isShared ? result.reshape([...a.shape.slice(0, -1), b.shape[1] as number]) : result);
  }
  const [left, right] = [
    turned.transposeA ? c.tensor(a).transpose() : c.tensor(a),
    turned.transposeB ? c.tensor(b).transpose() : c.tensor(b),
  ];
  if (left.shape.at(-1) !== right.shape.at(-2))
    misfit(`${show(left.shape)} and ${show(right.shape)} cannot be multiplied`);
  const terms = multiply(c, onEngine(left.unsqueeze(-1), dtype), onEngine(right.unsqueeze(-3), dtype));
  return onEngine(c.tensor(terms).sum({ axis: -2 }), dtype);
}

const scaled = (c: Context, x: Value, factor: number): Value =>
  factor === 1 ? x : multiply(c, x, filled(factor, x.dtype));

/** A value for each channel, which is axis 1 of `x`. */
const byChannel = (c: Context, values: Value, x: Value): Tensor =>
  c.floats(values).reshape(replaced(ones(x.shape.length), 1, x.shape[1] ?? 1));

/** The axes from `first` on. */
function trailing(x: Value, first: number): { axis: number[]; keepDims: true; fill: number } {
  return { axis: upTo(x.shape.length).slice(axisOf(first, x.shape.length)), keepDims: true, fill: NaN };
}

const costly = { isCostly: true };
const epsilon = float(1e-5);
/** Everything is worked out in float32. */
const stash_type = int(1, [1, 10, 11, 16]);

export const DENSE: Record<string, Op> = {
  MatMul: op(
    2,
    {},
    (c, [a, b]) => {
      const [isRow, isColumn] = [a.shape.length === 1, b.shape.length === 1];
      const result = product(
        c,
        isRow ? reshape(c, a, [1, ...a.shape]) : a,
        isColumn ? reshape(c, b, [...b.shape, 1]) : b,
      );
      const [rows, columns] = result.shape.slice(-2) as [number, number];
      return reshape(c, result, [
        ...result.shape.slice(0, -2),
        ...(isRow ? [] : [rows]),
        ...(isColumn ? [] : [columns]),
      ]);
    },
    costly,
  ),
  Gemm: op(
    [2, 3],
    { alpha: float(1), beta: float(1), transA: flag(), transB: flag() },
    (c, [a, b, bias], given) => {
      if (a.shape.length !== 2 || b.shape.length !== 2)
        misfit(`${show(a.shape)} and ${show(b.shape)} are not two matrices`);
      const result = scaled(
        c,
        product(c, a, b, { transposeA: !!given.transA, transposeB: !!given.transB }),
        given.alpha,
      );
      return bias && given.beta !== 0 ? add(c, result, scaled(c, bias, given.beta)) : result;
    },
    costly,
  ),
  Einsum: op(
    [1, Infinity],
    { equation: required("text") },
    (c, inputs, { equation }) =>
      onEngine(
        c.engine.einsum(
          equation,
          (inputs as Value[]).map((x) => c.floats(x)),
        ),
      ),
    costly,
  ),
  BatchNormalization: op(
    5,
    { epsilon, momentum: float(0.9), training_mode: int(0, [0]) },
    (c, [x, ...rest], { epsilon }) => {
      const [scale, bias, mean, variance] = (rest as Value[]).map((values) => byChannel(c, values, x)) as [
        Tensor,
        Tensor,
        Tensor,
        Tensor,
      ];
      return onEngine(c.floats(x).sub(mean).mul(variance.add(epsilon).rsqrt().mul(scale)).add(bias));
    },
  ),
  InstanceNormalization: op(3, { epsilon }, (c, [x, scale, bias], { epsilon }) => {
    const rows = c.floats(x).reshape([countOf(x.shape.slice(0, 2)), countOf(x.shape.slice(2))]);
    return onEngine(
      c.engine
        .layerNorm(rows, { eps: epsilon })
        .reshape(x.shape)
        .mul(byChannel(c, scale, x))
        .add(byChannel(c, bias, x)),
    );
  }),
  LayerNormalization: op(
    [2, 3],
    { axis: int(-1), epsilon, stash_type },
    (c, [x, scale, bias], { axis, epsilon }, { outputs }) => {
      const [along, values] = [trailing(x, axis), c.floats(x)];
      const row = x.shape.slice(-along.axis.length);
      const rows = values.reshape([countOf(x.shape.slice(0, -row.length)), countOf(row)]);
      const isByRow = [scale, bias].every((given) => !given || isSame(given.shape, row));
      const [weight, shift] = [scale, bias].map((given) =>
        isByRow && given ? c.floats(given).reshape([countOf(row)]) : undefined,
      );
      const normed = onEngine(c.engine.layerNorm(rows, { weight, bias: shift, eps: epsilon }).reshape(x.shape));
      const result = isByRow ? normed : add(c, multiply(c, normed, scale), bias ?? filled(0, "float32"));
      if (outputs === 1) return result;
      return [
        result,
        onEngine(values.mean(along)),
        onEngine(
          values
            .var({ ...along, correction: 0 })
            .add(epsilon)
            .rsqrt(),
        ),
      ];
    },
    { outputs: 3 },
  ),
  RMSNormalization: op(2, { axis: int(-1), epsilon, stash_type }, (c, [x, scale], { axis, epsilon }) => {
    const values = c.floats(x);
    const normed = onEngine(values.mul(values.mul(values).mean(trailing(x, axis)).add(epsilon).rsqrt()));
    return expand(c, multiply(c, normed, scale), x.shape);
  }),
};

// The ops that take no index, in float64 and one element at a time, as `model.mjs` has the others. It works on flat
// positions, so that it is quick enough for the large arrays of tests/formulas too.
import { array, demand, share } from "./model-arrays.mjs";

const count = (shape) => shape.reduce((product, size) => product * size, 1);
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Several times as quick as `Array.from`. */
export function listOf(length, value) {
  const list = [];
  for (let i = 0; i < length; i++) list.push(value(i));
  return list;
}

/** The share of a normal distribution that lies below x, by the Taylor series of erf. */
function normalShare(x) {
  if (!(Math.abs(x) < 9)) return x > 0 ? 1 : 0;
  let [term, total] = [x, x];
  for (let n = 3; Math.abs(term) > 1e-17 * Math.abs(total); n += 2) {
    term *= (x * x) / n;
    total += term;
  }
  return 0.5 + (total * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

function floorDiv(a, b) {
  demand(b !== 0, "a divisor of 0");
  return Math.floor(a / b);
}

export const ACTIVATIONS = {
  relu: (x) => Math.max(x, 0),
  elu: (x) => (x < 0 ? Math.expm1(x) : x),
  leakyRelu: (x, slope) => (x < 0 ? x * (slope ?? 0.01) : x),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  tanh: Math.tanh,
  gelu: (x) => x * normalShare(x),
  silu: (x) => x / (1 + Math.exp(-x)),
  softplus: (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x))),
};

export const UNARY = {
  ...Object.fromEntries(
    "abs floor ceil sqrt exp expm1 log log1p sin cos tan asin acos atan".split(" ").map((name) => [name, Math[name]]),
  ),
  erf: (x) => (Number.isNaN(x) ? x : 2 * normalShare(x * Math.SQRT2) - 1),
  neg: (x) => -x,
  sign: (x) => Math.sign(x) || 0,
  round: (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  rsqrt: (x) => 1 / Math.sqrt(x),
  isNaN: Number.isNaN,
  isFinite: Number.isFinite,
  not: (x) => !x,
};

export const BINARY = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  minimum: (a, b) => Math.min(a, b),
  maximum: (a, b) => Math.max(a, b),
  // JavaScript differs from C and torch at a base of 1 or -1.
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  floorDiv: (a, b) => floorDiv(a, b),
  mod(a, b, dtype) {
    demand(b !== 0 || /float/.test(dtype), "a divisor of 0");
    const rest = a % b;
    return rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest;
  },
  atan2: Math.atan2,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  and: (a, b) => a > 0 && b > 0,
  or: (a, b) => a > 0 || b > 0,
};

/** The least and the greatest value of an integer dtype. */
function limitsOf(dtype) {
  const [, unsigned, bits] = /^(u?)int(\d+)/.exec(dtype) ?? [];
  return bits && (unsigned ? [0, 2 ** bits - 1] : [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1]);
}

function wrapped(value, dtype) {
  const [least, most] = limitsOf(dtype) ?? [];
  if (least === undefined) return dtype === "bool" ? Number(value !== 0) : value;
  const span = most - least + 1;
  return value >= least && value <= most ? value + 0 : value - span * Math.floor((value - least) / span);
}

/** An array whose element at each cell is that of x at `start + cell · strides`. */
function strided(x, shape, strides, start = 0) {
  const values = listOf(count(shape), (flat) => {
    let [at, rest] = [start, flat];
    for (let k = shape.length - 1; k >= 0; k--) {
      at += (rest % shape[k]) * strides[k];
      rest = Math.floor(rest / shape[k]);
    }
    return x.values[at];
  });
  return { shape, dtype: x.dtype, values };
}

const stridesOf = (shape) => shape.map((_, k) => count(shape.slice(k + 1)));

function spread(x, shape) {
  const own = [...Array(Math.max(shape.length - x.shape.length, 0)).fill(1), ...x.shape];
  demand(own.length === shape.length && own.every((size, k) => size === 1 || size === shape[k]), "no broadcast");
  return strided(
    x,
    shape,
    stridesOf(own).map((stride, k) => (own[k] === 1 ? 0 : stride)),
  );
}

function common(shapes) {
  const rank = Math.max(...shapes.map((shape) => shape.length));
  return listOf(rank, (k) => shapes.map((shape) => shape.at(k - rank) ?? 1).find((size) => size !== 1) ?? 1);
}

function pointwise(arrays, formula, givesBool) {
  const [shape, { dtype }] = [common(arrays.map((x) => x.shape)), arrays[0]];
  const terms = arrays.map((x) => spread(x, shape).values);
  const values = listOf(count(shape), (i) => wrapped(Number(formula(...terms.map((term) => term[i]), dtype)), dtype));
  return { shape, dtype: givesBool ? "bool" : dtype, values };
}

function axisOf({ shape }, axis) {
  demand(Number.isInteger(Number(axis)) && -shape.length <= axis && axis < shape.length, "an axis that is not there");
  return Number(axis) + (axis < 0 ? shape.length : 0);
}

/** Puts `change(values)`, which has `length` values, in place of each run along an axis. */
function eachLine(x, axis, length, change) {
  const [outer, size, inner] = [count(x.shape.slice(0, axis)), x.shape[axis], count(x.shape.slice(axis + 1))];
  const values = Array(outer * length * inner).fill(0);
  for (let line = 0; line < outer * inner; line++) {
    const [slice, column] = [Math.floor(line / inner), line % inner];
    const results = change(listOf(size, (j) => x.values[(slice * size + j) * inner + column]));
    for (let j = 0; j < length; j++) values[(slice * length + j) * inner + column] = results[j];
  }
  return { shape: x.shape.toSpliced(axis, 1, length), dtype: x.dtype, values };
}

const largestOf = (values) => values.reduce((top, value) => Math.max(top, value), -Infinity);

export function logsumexp(values) {
  const top = largestOf(values);
  return Number.isFinite(top) ? top + Math.log(sum(values.map((value) => Math.exp(value - top)))) : top;
}

/** The dtype of a reduction of `own`. */
export function reducedDType(own, { reduce, dtype, base }) {
  const isTotal = /int|bool/.test(own) && /sum|prod|mean/.test(reduce ?? "sum") && base == null;
  demand(dtype == null || (isTotal && [own, "int64", "float32", "float64"].includes(dtype)), "a dtype");
  if (!isTotal || dtype != null) return dtype ?? own;
  demand(reduce !== "mean" || own !== "int64", "a mean of int64 with no dtype");
  return reduce === "mean" ? "float32" : /32|64/.test(own) ? own : "int32";
}

/** Members are [value, ...labels]. Gives the same for the result, which has `dtype`, or undefined for an empty group. */
export function reduceGroup(members, { reduce, nan, correction }, dtype) {
  const values = members.map(([value]) => value).filter((value) => nan !== "ignore" || !Number.isNaN(value));
  if (values.length === 0) return undefined;
  if (reduce === "min" || reduce === "max") {
    const best = values.reduce((a, b) => Math[reduce](a, b));
    return members.find(([value]) => value === best || Object.is(value, best));
  }
  const [mean, freedom] = [sum(values) / values.length, values.length - Number(correction ?? 1)];
  const variance = () => (freedom > 0 ? sum(values.map((value) => (value - mean) ** 2)) / freedom : 0);
  const results = {
    sum: () => sum(values),
    mean: () => (/int|bool/.test(dtype) ? Math.floor(mean) : mean),
    prod: () => values.reduce((product, value) => product * value, 1),
    replace: () => values.at(-1),
    var: variance,
    std: () => Math.sqrt(variance()),
    logsumexp: () => logsumexp(values),
  };
  return [results[reduce ?? "sum"]()];
}

export const fillOf = ({ fill, reduce }) => Number(fill ?? { prod: 1, logsumexp: -Infinity }[reduce] ?? 0);

const reducedAxes = (x, { axis }) => (axis == null ? [...x.shape.keys()] : [axis].flat().map((k) => axisOf(x, k)));

/** Part 0 of the result is the values, and part 1 their positions. */
function along(input, options, part) {
  const given = array(input);
  const axes = reducedAxes(given, options);
  const others = [...given.shape.keys()].filter((k) => !axes.includes(k));
  const shapeOf = (list) => count(list.map((k) => given.shape[k]));
  const [x, axis] = [{ ...transpose(given, [...others, ...axes]), shape: [shapeOf(others), shapeOf(axes)] }, 1];
  const dtype = part === 0 ? reducedDType(x.dtype, options) : "int32";
  const { values } = eachLine(x, axis, 1, (line) => {
    const result = reduceGroup(
      line.map((value, j) => [value, j]),
      options,
      dtype,
    ) ?? [fillOf(options), -1];
    return [part === 0 ? wrapped(result[0], dtype) : result[1]];
  });
  const kept = given.shape.map((size, k) => (axes.includes(k) ? [1] : size));
  const shape = options.keepDims ? kept.flat() : kept.filter(Number.isInteger);
  return { shape, dtype, values };
}

function transpose(x, axes) {
  const order = axes?.map((axis) => axisOf(x, axis)) ?? [...x.shape.keys()].reverse();
  demand(order.length === x.shape.length && new Set(order).size === order.length, "axes that are no permutation");
  const strides = stridesOf(x.shape);
  return strided(
    x,
    order.map((k) => x.shape[k]),
    order.map((k) => strides[k]),
  );
}

export const FORMULAS = {
  unary: (x, { op }) => pointwise([array(x)], UNARY[op], typeof UNARY[op](0) === "boolean"),
  elementwise: (a, b, { op }) => pointwise(share(a, b), BINARY[op], typeof BINARY[op](0, 1) === "boolean"),
  activate: (x, { activation, slope }) =>
    pointwise([array(x)], (value) => ACTIVATIONS[activation](value, slope == null ? slope : Number(slope))),
  where(mask, a, b) {
    demand(array(mask, "bool").dtype === "bool", "a mask that is not bool");
    return pointwise([...share(a, b), array(mask)], (yes, no, truth) => (truth ? yes : no));
  },
  cast(input, dtype) {
    const [x, [least, most] = []] = [array(input), limitsOf(dtype)];
    const saturates = least !== undefined && /float/.test(x.dtype);
    const convert = (value) =>
      saturates ? Math.min(Math.max(Math.trunc(value) || 0, least), most) : wrapped(value, dtype);
    return { shape: x.shape, dtype, values: x.values.map(convert) };
  },

  reduce(x, options) {
    const given = array(x);
    const length = count(reducedAxes(given, options).map((k) => given.shape[k]));
    demand(
      length > 0 || options.fill != null || /sum|prod/.test(options.reduce ?? "sum"),
      "an empty axis with no fill",
    );
    return along(x, options, 0);
  },
  reduceArg: (x, options) => ({ values: along(x, options, 0), arg: along(x, options, 1) }),
  softmax(input, { axis, log }) {
    const x = array(input);
    return eachLine(x, axisOf(x, axis ?? -1), x.shape.at(Number(axis ?? -1)), (line) => {
      const total = logsumexp(line);
      const logs = line.map((value) => (total === -Infinity ? total : total === Infinity ? NaN : value - total));
      return log ? logs : logs.map(Math.exp);
    });
  },
  layerNorm(input, options) {
    const [x, weight, bias] = share(input, options.weight, options.bias);
    demand(
      [weight, bias].every((row) => !row || `${row.shape}` === `${x.shape.at(-1)}`),
      "a row of another shape",
    );
    return eachLine(x, axisOf(x, -1), x.shape.at(-1), (line) => {
      const mean = sum(line) / line.length;
      const root = Math.sqrt(sum(line.map((value) => (value - mean) ** 2)) / line.length + Number(options.eps ?? 1e-5));
      return line.map((value, j) => ((value - mean) / root) * (weight?.values[j] ?? 1) + (bias?.values[j] ?? 0));
    });
  },
  matmul(left, right, { transposeA, transposeB }) {
    const given = share(left, right);
    const leading = common(given.map((x) => x.shape.slice(0, -2)));
    // Both become lines of the same depth.
    const [a, b] = given.map((x, k) => {
      demand(x.shape.length >= 2, "a vector");
      const full = spread(x, [...leading, ...x.shape.slice(-2)]);
      return [transposeA, !transposeB][k] ? transpose(full, [...leading.keys(), -1, -2]) : full;
    });
    const [[rows, depth], [columns, other]] = [a.shape.slice(-2), b.shape.slice(-2)];
    demand(depth === other, "another inner size");
    const values = listOf(count(leading) * rows * columns, (at) => {
      const row = Math.floor(at / columns);
      const column = Math.floor(row / rows) * columns + (at % columns);
      let total = 0;
      for (let k = 0; k < depth; k++) total += a.values[row * depth + k] * b.values[column * depth + k];
      return total;
    });
    return { shape: [...leading, rows, columns], dtype: a.dtype, values };
  },

  concat(inputs, options) {
    const xs = share(...inputs);
    const axis = axisOf(xs[0], options.axis ?? 0);
    demand(
      xs.every((x) => `${x.shape.toSpliced(axis, 1, 0)}` === `${xs[0].shape.toSpliced(axis, 1, 0)}`),
      "other shapes",
    );
    const runs = xs.map((x) => count(x.shape.slice(axis)));
    const slices = listOf(count(xs[0].shape.slice(0, axis)), (slice) =>
      xs.flatMap((x, k) => x.values.slice(slice * runs[k], (slice + 1) * runs[k])),
    );
    const shape = xs[0].shape.toSpliced(axis, 1, sum(xs.map((x) => x.shape[axis])));
    return { shape, dtype: xs[0].dtype, values: slices.flat() };
  },
  slice(input, options) {
    const x = array(input);
    const [axis, step, strides] = [axisOf(x, options.axis ?? 0), Number(options.step ?? 1), stridesOf(x.shape)];
    demand(step !== 0, "a step of 0");
    const places = listOf(x.shape[axis], (i) => i);
    // Going back is going on through the reversed list, whose places count from the other end.
    const ends = [options.start, options.end].map((at) =>
      at == null ? undefined : step < 0 ? -1 - Number(at) : Number(at),
    );
    const taken = (step < 0 ? places.reverse() : places).slice(...ends);
    const shape = x.shape.toSpliced(axis, 1, Math.ceil(taken.length / Math.abs(step)));
    return strided(x, shape, strides.toSpliced(axis, 1, step * strides[axis]), taken[0] * strides[axis]);
  },
  transpose: (x, { axes }) => transpose(array(x), axes),
  broadcastTo: (x, shape) => spread(array(x), shape.map(Number)),
};

/** The place of the options among each op's arguments, where it is not the third. */
export const FORMULA_OPTIONS_AT = {
  ...Object.fromEntries(
    "unary activate reduce reduceArg softmax layerNorm concat slice transpose".split(" ").map((op) => [op, 1]),
  ),
  where: 3,
};

// The ops that work on each element by itself.
import type { Input, Tensor } from "../../core/index.js";
import { badFile, refuse } from "../../nn/files/errors.js";
import type { Context } from "../context.js";
import { filled, type Item, repeatedIn, type Value } from "../value.js";
import { kindOf } from "../weights.js";
import { add, arithmetic, cast, choose, each, extreme, multiply, type OfItems, sharedKind } from "./each.js";
import { type Attribute, choice, flag, float, int, type Op, op, optional } from "./op.js";

type Plain =
  | "abs"
  | "neg"
  | "sign"
  | "ceil"
  | "floor"
  | "round"
  | "sqrt"
  | "exp"
  | "log"
  | "sin"
  | "cos"
  | "tan"
  | "asin"
  | "acos"
  | "atan"
  | "erf"
  | "sigmoid"
  | "tanh"
  | "softplus";

/** A function that the engine has. Sizes go through few of them, so only those need `ofItems`. */
const unary = (name: Plain, ofItems?: OfItems): Op =>
  op(1, {}, (c, [x]) => arithmetic(c, [x], ofItems, (x) => x[name]()));

/** A function of floats, with settings. */
function formula<A extends Record<string, Attribute<number | string>>>(
  attributes: A,
  f: (x: Tensor, settings: { [Name in keyof A]: NonNullable<A[Name]["fallback"]> }, c: Context) => Tensor,
): Op {
  return op(1, attributes, (c, [x], settings) => each(c, [x], x.dtype, undefined, (x) => f(x, settings as never, c)));
}

const test = (
  name: "eq" | "lt" | "le" | "gt" | "ge" | "and" | "or" | "ne",
  ofItems: (a: Item, b: Item) => boolean,
): Op => op(2, {}, (c, [a, b]) => sharedKind([a, b]) && each(c, [a, b], "bool", ofItems, (a, b) => a[name](b)));

const folding = (f: (c: Context, a: Value, b: Value) => Value): Op =>
  op([1, Infinity], {}, (c, inputs) => (inputs as Value[]).reduce((a, b) => f(c, a, b)));

const ramp = (x: Tensor, slope: number, middle: number): Tensor => x.mul(slope).add(middle).maximum(0).minimum(1);
const elu = (x: Tensor, alpha: number): Tensor => (alpha === 1 ? x.elu() : x.elu().leakyRelu({ slope: alpha }));

function nonZero<T extends Item>(divisor: T): T {
  return divisor === 0n ? refuse("ARITHMETIC", "an integer is divided by 0") : divisor;
}

/** Of integers, rounded toward 0. */
function quotient(a: Tensor, b: Input): Tensor {
  const down = a.floorDiv(b);
  return down.add(down.lt(0).and(a.mod(b).ne(0)).cast("int32"));
}

function divide(c: Context, a: Value, b: Value): Value {
  const dtype = sharedKind([a, b]);
  const ofIntegers = (a: Tensor, b: Input): Tensor =>
    c.exact(quotient(a, b), dtype, () =>
      a.cast("float32").div(typeof b === "number" ? b : (b as Tensor).cast("float32")),
    );
  return each(
    c,
    [a, b],
    dtype,
    (a: number, b: number) => a / nonZero(b),
    dtype === "float32" ? (a, b) => a.div(b) : ofIntegers,
  );
}

/** By squaring. From 32 on only 0, 1 and -1 have a power that fits, and the exponent's last bit decides it. */
function wholePower(c: Context, base: Tensor, exponent: Tensor, dtype: Value["dtype"]): Tensor {
  const [rough, whole] = [base.cast("float32").pow(exponent.cast("float32")), exponent.cast("int32")];
  let [bits, square, power] = [c.engine.where(whole.gt(31), whole.mod(2).add(30), whole), base, base.mul(0).add(1)];
  for (let step = 0; step < 5; step++) {
    [bits, square, power] = [
      bits.floorDiv(2),
      square.mul(square),
      c.engine.where(bits.mod(2).eq(1), power.mul(square), power),
    ];
  }
  const isWhole = whole.ge(0).and(whole.cast("float32").eq(exponent.cast("float32")));
  return c.exact(c.engine.where(isWhole, power, rough.cast("int32")), dtype, () => rough);
}

export const POINTWISE: Record<string, Op> = {
  Abs: unary("abs", (a: number) => (a < 0 ? -a : a)),
  Neg: unary("neg", (a: number) => -a),
  Sign: unary("sign"),
  Ceil: unary("ceil", Math.ceil),
  Floor: unary("floor", Math.floor),
  Round: unary("round"),
  Sqrt: unary("sqrt", Math.sqrt),
  Exp: unary("exp"),
  Log: unary("log", Math.log),
  Sin: unary("sin"),
  Cos: unary("cos"),
  Tan: unary("tan"),
  Asin: unary("asin"),
  Acos: unary("acos"),
  Atan: unary("atan"),
  Erf: unary("erf"),
  Sigmoid: unary("sigmoid"),
  Tanh: unary("tanh"),
  Softplus: unary("softplus"),
  Reciprocal: op(1, {}, (c, [x]) => divide(c, filled(1, "float32"), x)),
  Relu: op(1, {}, (c, [x]) =>
    each(c, [x], x.dtype, undefined, (x) => (x.dtype === "float32" ? x.relu() : x.maximum(0))),
  ),
  LeakyRelu: formula({ alpha: float(0.01) }, (x, { alpha }) => x.leakyRelu({ slope: alpha })),
  Elu: formula({ alpha: float(1) }, (x, { alpha }) => elu(x, alpha)),
  Celu: formula({ alpha: float(1) }, (x, { alpha }, c) =>
    c.engine.where(x.gt(0), x, x.minimum(0).div(alpha).expm1().mul(alpha)),
  ),
  Selu: formula({ alpha: float(1.6732632), gamma: float(1.050701) }, (x, { alpha, gamma }) => elu(x, alpha).mul(gamma)),
  Gelu: formula({ approximate: choice("none", "tanh") }, (x, { approximate }) =>
    approximate === "none"
      ? x.gelu()
      : x.mul(
          x
            .pow(3)
            .mul(0.044715)
            .add(x)
            .mul(Math.sqrt(8 / Math.PI))
            .sigmoid(),
        ),
  ),
  HardSigmoid: formula({ alpha: float(0.2), beta: float(0.5) }, (x, { alpha, beta }) => ramp(x, alpha, beta)),
  HardSwish: formula({}, (x) => x.mul(ramp(x, 1 / 6, 0.5))),
  Mish: formula({}, (x) => x.mul(x.softplus().tanh())),
  Softsign: formula({}, (x) => x.div(x.abs().add(1))),
  PRelu: op(2, {}, (c, [x, slope]) =>
    arithmetic(c, [x, slope], undefined, (x, slope) => c.engine.where(x.gt(0), x, x.mul(slope))),
  ),

  Add: op(2, {}, (c, [a, b]) => add(c, a, b)),
  Sub: op(2, {}, (c, [a, b]) =>
    arithmetic(
      c,
      [a, b],
      (a: number, b: number) => a - b,
      (a, b) => a.sub(b),
    ),
  ),
  Mul: op(2, {}, (c, [a, b]) => multiply(c, a, b)),
  Div: op(2, {}, (c, [a, b]) => divide(c, a, b)),
  Mod: op(2, { fmod: flag() }, (c, [a, b], { fmod }) => {
    const dtype = sharedKind([a, b]);
    const ofItems = (a: number, b: number): number => (fmod ? a % nonZero(b) : ((a % nonZero(b)) + b) % b);
    return each(c, [a, b], dtype, ofItems, (a, b: Input) => {
      if (!fmod) return a.mod(b);
      if (dtype !== "float32") return a.sub(quotient(a, b).mul(b));
      return a
        .abs()
        .mod(typeof b === "number" ? Math.abs(b) : (b as Tensor).abs())
        .mul(a.sign());
    });
  }),
  Pow: op(2, {}, (c, [a, b]) => {
    if (a.dtype === "float32") return each(c, [a, cast(c, b, "float32")], "float32", Math.pow, (a, b) => a.pow(b));
    const ofItems = (a: bigint, b: Item): Item =>
      typeof b === "bigint" && b >= 0 && b < 64 ? a ** b : Number(a) ** Number(b);
    return each(c, [a, b], a.dtype, ofItems, (base) => wholePower(c, base, c.core(b), a.dtype));
  }),
  Sum: folding(add),
  Mean: op([1, Infinity], {}, (c, inputs) =>
    divide(
      c,
      (inputs as Value[]).reduce((a, b) => add(c, a, b)),
      filled(inputs.length, "float32"),
    ),
  ),
  Max: folding((c, a, b) => extreme(c, true, a, b)),
  Min: folding((c, a, b) => extreme(c, false, a, b)),
  Clip: op([1, 3], {}, (c, [x, least, most]) => {
    // As in torch, a value that equals a bound keeps its whole gradient.
    const bounded = (x: Value, bound: Value | undefined, isLeast: boolean): Value => {
      if (!bound) return x;
      if (sharedKind([x, bound]) !== "float32") return extreme(c, isLeast, x, bound);
      const ofItems = (x: number, bound: number): number => Math[isLeast ? "max" : "min"](x, bound);
      return each(c, [x, bound], "float32", ofItems, (x, bound: Input) =>
        x.clamp(isLeast ? { min: bound } : { max: bound }),
      );
    };
    return bounded(bounded(x, least, true), most, false);
  }),

  Equal: test("eq", (a, b) => a === b),
  Less: test("lt", (a, b) => a < b),
  LessOrEqual: test("le", (a, b) => a <= b),
  Greater: test("gt", (a, b) => a > b),
  GreaterOrEqual: test("ge", (a, b) => a >= b),
  And: test("and", (a, b) => !!(a && b)),
  Or: test("or", (a, b) => !!(a || b)),
  Xor: test("ne", (a, b) => a !== b),
  Not: op(1, {}, (c, [x]) =>
    each(
      c,
      [x],
      "bool",
      (a: Item) => !a,
      (x) => x.not(),
    ),
  ),
  IsNaN: op(1, {}, (c, [x]) => each(c, [x], "bool", Number.isNaN, (x) => x.isNaN())),
  IsInf: op(1, { detect_negative: flag(1), detect_positive: flag(1) }, (c, [x], wanted) =>
    each(c, [x], "bool", undefined, (x) =>
      x.eq(wanted.detect_negative ? -Infinity : NaN).or(x.eq(wanted.detect_positive ? Infinity : NaN)),
    ),
  ),
  Where: op(3, {}, (c, [mask, a, b]) => choose(c, mask, a, b)),

  // `saturate` and `round_mode` are about 8-bit floats, which are refused.
  Cast: op(
    1,
    { to: int(), saturate: flag(1), round_mode: optional("text") },
    (c, [x], { to }) => cast(c, x, kindOf(to)),
    {
      check: ({ to }) => void kindOf(to as number),
    },
  ),
  CastLike: op(2, { saturate: flag(1), round_mode: optional("text") }, (c, [x, like]) => cast(c, x, like.dtype)),
  Identity: op(1, {}, (_, [x]) => x),
  Dropout: op(
    [1, 3],
    { seed: optional("int") },
    (c, [x, ratio, isTraining]) => {
      if (isTraining && c.number(isTraining) && (!ratio || repeatedIn(ratio) !== 0))
        badFile("it drops values, as in training; call model.eval() before the export");
      return [x, filled(1, "bool", x.shape)];
    },
    { outputs: 2 },
  ),
};

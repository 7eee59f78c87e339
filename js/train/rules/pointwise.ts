// Gradients of the functions that work element by element.
import type { Activation, ActivationOptions, Binary, Engine, Input, Unary } from "../../core/index.js";
import type { Test } from "../../core/types/ops.js";
import type { Floats } from "../../nn/check.js";
import { type On, type Recorder, sumTo } from "../rule.js";

/** Which of the input x and the result y a rule needs, and the rule, which is given that. */
type Slope = [needs: "x" | "y" | "", backward: (g: Floats, kept: Floats, engine: Engine, slope: number) => Floats];

const FLAT: Slope = ["", (g, _, engine) => engine.full(g.shape, 0)];

const UNARY: Record<Exclude<Unary, Test>, Slope> = {
  neg: ["", (g) => g.neg()],
  abs: ["x", (g, x) => g.mul(x.sign())],
  sign: FLAT,
  floor: FLAT,
  ceil: FLAT,
  round: FLAT,
  sqrt: ["y", (g, y) => g.div(y.mul(2))],
  rsqrt: ["y", (g, y) => g.mul(y.mul(y).mul(y).mul(-0.5))],
  exp: ["y", (g, y) => g.mul(y)],
  log: ["x", (g, x) => g.div(x)],
  log1p: ["x", (g, x) => g.div(x.add(1))],
  sin: ["x", (g, x) => g.mul(x.cos())],
  cos: ["x", (g, x) => g.mul(x.sin()).neg()],
};

/** gelu is x · Φ(x), so its slope is Φ(x) + x · φ(x). Near 0, where gelu(x) / x fails, Φ comes from its series. */
function geluSlope(x: Floats, engine: Engine): Floats {
  const [peak, near] = [(2 * Math.PI) ** -0.5, x.minimum(20).maximum(-20)];
  const square = near.mul(near);
  const series = square
    .mul(-peak / 6)
    .add(peak)
    .mul(near)
    .add(0.5);
  return engine.where(square.lt(0.01), series, near.gelu().div(near)).add(square.mul(-0.5).exp().mul(near).mul(peak));
}

const ACTIVATIONS: Record<Activation, Slope> = {
  relu: ["y", (g, y, engine) => engine.where(y.le(0), 0, g)],
  elu: ["y", (g, y) => g.mul(y.minimum(0).add(1))],
  leakyRelu: ["x", (g, x, engine, slope) => engine.where(x.gt(0), g, g.mul(slope))],
  sigmoid: ["y", (g, y) => g.mul(y.sub(y.mul(y)))],
  tanh: ["y", (g, y) => g.sub(g.mul(y).mul(y))],
  gelu: ["x", (g, x, engine) => g.mul(geluSlope(x, engine))],
  silu: ["x", (g, x) => g.mul(x.sigmoid()).mul(x.mul(x.neg().sigmoid()).add(1))],
  softplus: ["x", (g, x) => g.mul(x.sigmoid())],
};

/** The way back from the result of a function to its input, which `x` gives if it is needed. */
function before(t: Recorder, [needs, backward]: Slope, x: () => Input, slope = 0.01): On {
  const kept = needs === "x" ? x() : needs === "y" ? t.y : undefined;
  return t.on.through([kept], (g, value) => backward(g, value as Floats, t.engine, slope));
}

export function unary(t: Recorder, x: Floats, { op }: { op: keyof typeof UNARY }): void {
  before(t, UNARY[op], () => x)(x, [], (g) => g);
}

export function activate(t: Recorder, x: Floats, { activation, slope }: ActivationOptions): void {
  before(t, ACTIVATIONS[activation as Activation], () => x, slope)(x, [], (g) => g);
}

export type Epilogue = ActivationOptions & { bias?: Input };

/**
 * For an op that ends with a bias and an activation: passes the bias its gradient, and gives the way back from the sum
 * before them. `rerun` runs the op with these options, for an activation whose result does not show its slope.
 */
export function beforeEpilogue<O extends Epilogue>(t: Recorder, options: O, rerun: (options: O) => Input): On {
  const { activation, slope, bias } = options;
  const plain = (): Input => rerun({ ...options, activation: undefined, slope: undefined });
  const on = activation ? before(t, ACTIVATIONS[activation], plain, slope) : t.on;
  on(bias, [], (g) => sumTo(g, (bias as Floats).shape));
  return on;
}

/** An operand's gradient, before its broadcast is undone, from the operands that it needs. */
type Partial = [needs: "" | "a" | "b" | "ab", backward: (g: Floats, a: Floats, b: Floats, engine: Engine) => Floats];

const SAME: Partial = ["", (g) => g];

/** An operand of minimum or maximum gets nothing where it `loses`, and half where they tie. */
const unless = (loses: "lt" | "gt"): Partial => [
  "ab",
  (g, a, b, engine) => engine.where(a[loses](b), 0, engine.where(a.eq(b), g.mul(0.5), g)),
];

const BINARY: Record<Exclude<Binary, "floorDiv" | "mod" | Test>, [Partial, Partial]> = {
  add: [SAME, SAME],
  sub: [SAME, ["", (g) => g.neg()]],
  mul: [
    ["b", (g, _, b) => g.mul(b)],
    ["a", (g, a) => g.mul(a)],
  ],
  div: [
    ["b", (g, _, b) => g.div(b)],
    ["ab", (g, a, b) => g.mul(a.div(b).div(b)).neg()],
  ],
  minimum: [unless("gt"), unless("lt")],
  maximum: [unless("lt"), unless("gt")],
  pow: [
    ["ab", (g, a, b, engine) => engine.where(b.eq(0), 0, g.mul(b).mul(a.pow(b.sub(1))))],
    ["ab", (g, a, b, engine) => engine.where(a.eq(0).and(b.ge(0)), 0, g.mul(a.pow(b)).mul(a.log()))],
  ],
};

export function elementwise(t: Recorder, a: Input, b: Input, { op }: { op: keyof typeof BINARY }): void {
  for (const [side, [needs, backward]] of BINARY[op].entries()) {
    const input = (side ? b : a) as Floats;
    const kept = [needs.includes("a") ? a : undefined, needs.includes("b") ? b : undefined] as const;
    t.on(input, kept, (g, left, right) => sumTo(backward(g, left as Floats, right as Floats, t.engine), input.shape));
  }
}

export function where(t: Recorder, given: Input, a: Floats, b: Floats): void {
  const mask = t.keep(given, "bool");
  t.on(a, [], (g) => sumTo(t.engine.where(mask, g, 0), a.shape));
  t.on(b, [], (g) => sumTo(t.engine.where(mask, 0, g), b.shape));
}

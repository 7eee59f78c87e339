// What a gradient rule is written with.
//
// A rule runs just after its op, if one of the op's inputs is being followed. It says, for each input, what it needs to
// keep and how to turn the result's gradient into that input's. The tape keeps only what the followed inputs need.
import type { DType, Engine, Graph, GraphInput, Input, Tensor } from "../core/index.js";
import { type Floats, isTensor } from "../nn/check.js";

/** Values as the backward pass gets them: each is a handle of the tape's own. */
type Kept<Needs> = { [K in keyof Needs]: undefined extends Needs[K] ? Floats | undefined : Floats };
type Values = readonly (Input | undefined)[];

/** Passes on a gradient of type `G`. */
export interface On<G = Floats> {
  /** `backward` gives the gradient of `input`, in any shape with as many elements. */
  <const Needs extends Values>(input: unknown, needs: Needs, backward: (g: G, ...kept: Kept<Needs>) => Floats): void;
  /** A first step, which several inputs share. */
  through<const Needs extends Values, H>(needs: Needs, step: (g: G, ...kept: Kept<Needs>) => H): On<H>;
}

export interface Recorder {
  readonly engine: Engine;
  /** What the op returned. */
  readonly result: unknown;
  /** Its float32 result, and the way back from that. An op with several uses `from`. */
  readonly y: Floats;
  readonly on: On;
  from(output: Tensor): On;
  /** Says that the result does not depend on an argument, unless the rule also gives it a gradient. */
  ignore(input: unknown): void;
  /** These give handles that last until the backward pass has used them. Plain numbers become `dtype`. */
  keep<D extends DType>(input: Input, dtype: D): Tensor<D>;
  index(input: Input): Tensor<"int32">;
  graph(graph: GraphInput): Graph;
}

/** It is given the op's own arguments, with no null in its options. */
export type Rule = (t: Recorder, ...args: never[]) => void;

/** The shape of an input that may be on the host, as one is when only another input is followed. */
export const shapeOf = (t: Recorder, x: Input): readonly number[] =>
  (isTensor(x) ? x : t.engine.tensor(x, { dtype: "float32" })).shape;

export const countOf = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

/** An axis that may count from the end, as one that counts from the start. */
export const axisOf = (axis: number, { length }: readonly number[]): number =>
  axis < 0 ? axis + Math.max(length, 1) : axis;

/** The shape of a list along one axis of `shape`, which broadcasts to it. */
export const along = (shape: readonly number[], axis: number): number[] =>
  shape.map((size, k) => (k === axis ? size : 1));

/** Undoes a broadcast from `shape`. */
export function sumTo(g: Floats, shape: readonly number[]): Floats {
  const added = g.shape.length - shape.length;
  const isStretched = (size: number, axis: number): boolean => size !== (shape[axis - added] ?? 1);
  if (countOf(shape) === 1 && countOf(g.shape) !== 1) return g.sum();
  return g.shape.reduce((sum, size, axis) => (isStretched(size, axis) ? sum.sum({ axis, keepDims: true }) : sum), g);
}

/** `g · factor`, but 0 where `g` is, even if the factor is not finite there: it may be that of padding. */
export const scaled = (engine: Engine, g: Floats, factor: Floats): Floats => engine.where(g.eq(0), 0, g.mul(factor));

/** `a / b`, but 0 where `b` is. */
export const overOrZero = (engine: Engine, a: Floats | number, b: Floats): Floats =>
  engine.where(b.eq(0), 0, engine.elementwise(a, b, { op: "div" }));

// The gradient of each reduction and of softmax, for any way of dividing elements into groups.
import type { Engine, Input, Reduce, ReduceOptions, Tensor } from "../../core/index.js";
import type { Floats } from "../../nn/check.js";
import { countOf, overOrZero, type Recorder, scaled } from "../rule.js";

/** How an op divides its elements. Arrays are in the shape of the elements or of the result, or broadcast to it. */
export interface Grouping {
  /** One value for each group. An empty group gets `fill`. */
  fold<D extends "float32" | "int32">(values: Tensor<D>, reduce: Reduce, fill: number): Tensor<D>;
  /** Each element's group's value. An element that is in no group gets `fill`. */
  spread<D extends "float32" | "int32">(values: Tensor<D>, fill: number): Tensor<D>;
  /** The elements' shape, but 1 along any axis that does not tell the members of a group apart. */
  members: readonly number[];
  /** From the op's input to the elements and back, and the result's shape, where those are not the op's own. */
  enter?(x: Floats): Floats;
  leave?(g: Floats): Floats;
  result?: readonly number[];
}

export type Options = ReduceOptions & { base?: Input; includeSelf?: boolean };

/** What a rule has to work with. `x`, `y` and `base` are there only for one that needs values. */
interface Given extends Grouping {
  engine: Engine;
  options: Options;
  g: Floats;
  x: Floats;
  y: Floats;
  base: Floats;
  /** Whether `base` is each group's first member. */
  hasSelf: boolean;
  /** The number of elements in each group. */
  count(): Floats;
  /** A number for each element, which rises in input order. */
  numbers(): Tensor<"int32">;
}

/** The gradient of the elements. Then that of the base, unless it is only what an empty group keeps. */
type Backward = (given: Given) => [elements: () => Floats, base?: false | (() => Floats)];

const LAST = 2 ** 31 - 1;

/** exp(x - top), which is 0 for an x of -Infinity whatever the top is. */
const expBelow = (engine: Engine, x: Floats, top: Floats | number): Floats =>
  engine.where(x.eq(-Infinity), 0, x.sub(top).exp());

/** Gives each group's gradient to the element whose number `winners` has. */
const toWinners = ({ engine, spread, numbers }: Given, g: Floats, winners: Tensor<"int32">): Floats =>
  engine.where(spread(winners, -1).eq(numbers()), spread(g, 0), 0);

/** The first element that equals the result is the winner. */
const extreme: Backward = (given) => {
  const { engine, options, g, x, y, base, hasSelf } = given;
  const equals = (a: Floats, b: Floats): Tensor<"bool"> => (options.nan === "ignore" ? a.eq(b) : a.eq(b).or(a.isNaN()));
  const first = engine.scope(() =>
    given.fold(engine.where(equals(x, given.spread(y, 0)), given.numbers(), LAST), "min", LAST),
  );
  const baseWins = hasSelf ? first.eq(LAST).or(equals(base, y)) : first.eq(LAST);
  return [
    () => toWinners(given, hasSelf ? engine.where(baseWins, 0, g) : g, first),
    () => engine.where(baseWins, g, 0),
  ];
};

/** Each member gets the product of the others. Zeros are counted apart, so that none is divided by. */
const product: Backward = ({ engine, g, x, base, hasSelf, fold, spread }) => {
  const zerosOf = (v: Floats): Floats => v.eq(0).cast("float32");
  const orOne = (v: Floats): Floats => engine.where(v.eq(0), 1, v);
  const zeros = fold(zerosOf(x), "sum", 0).add(hasSelf ? zerosOf(base) : 0);
  const whole = fold(orOne(x), "prod", 1)
    .mul(hasSelf ? orOne(base) : 1)
    .mul(g);
  const share = (v: Floats, all: Floats, count: Floats): Floats =>
    engine.where(count.eq(zerosOf(v)), all.div(orOne(v)), 0);
  return [() => share(x, spread(whole, 0), spread(zeros, -1)), hasSelf && (() => share(base, whole, zeros))];
};

const deviation =
  (isRoot: boolean): Backward =>
  ({ engine, options, g, x, y, fold, spread, count }) => {
    const freedom = count()
      .sub(options.correction ?? 1)
      .maximum(0);
    const factor = overOrZero(engine, g, freedom.mul(isRoot ? y : 0.5));
    return [() => scaled(engine, spread(factor, 0), x.sub(spread(fold(x, "mean", 0), 0)))];
  };

/** Whether each rule needs values, and the rule. */
const REDUCERS: Record<Reduce, [boolean, Backward]> = {
  sum: [false, ({ g, spread, hasSelf }) => [() => spread(g, 0), hasSelf && (() => g)]],
  mean: [
    false,
    ({ g, spread, hasSelf, count }) => {
      const share = g.div(hasSelf ? count().add(1) : count().maximum(1));
      return [() => spread(share, 0), hasSelf && (() => share)];
    },
  ],
  replace: [false, (given) => [() => toWinners(given, given.g, given.fold(given.numbers(), "max", -1))]],
  min: [true, extreme],
  max: [true, extreme],
  prod: [true, product],
  var: [true, deviation(false)],
  std: [true, deviation(true)],
  logsumexp: [
    true,
    ({ engine, g, x, y, spread }) => [() => scaled(engine, spread(g, 0), expBelow(engine, x, spread(y, 0)))],
  ],
};

/** `shape` is that of the elements. */
export function throughReduction(
  t: Recorder,
  src: Input,
  shape: readonly number[],
  groups: Grouping,
  options: Options,
): void {
  const [
    { engine },
    { members, enter = (x: Floats) => x.reshape(shape), leave = (g: Floats) => g, result = t.y.shape },
  ] = [t, groups];
  const [needsValues, backward] = REDUCERS[options.reduce ?? "sum"];
  const count = (): Floats => groups.fold(engine.full(members, 1), "sum", 0);
  const numbers = (): Tensor<"int32"> => engine.arange(countOf(members)).reshape(members);
  const hasSelf = options.base !== undefined && options.includeSelf !== false;

  const needs = needsValues ? [src, t.y, options.base] : [];
  function run(grad: Floats, [x, y, base]: (Floats | undefined)[]): ReturnType<Backward> {
    const [g, shaped] = [
      grad.reshape(result),
      { x: x && enter(x), y: y?.reshape(result), base: base?.reshape(result) },
    ];
    return backward({ ...groups, ...shaped, g, engine, options, hasSelf, count, numbers } as Given);
  }
  t.on(src, needs, (g, ...values) => leave(run(g, values)[0]().broadcastTo(shape)));
  t.on(options.base, needs, (g, ...values) => {
    const [, toBase] = run(g, values);
    return toBase ? toBase() : engine.where(count().eq(0), g.reshape(result), 0);
  });
}

/** `y` is the softmax, or with `log` its logarithm. */
export function softmaxBackward(
  engine: Engine,
  { fold, spread }: Omit<Grouping, "members">,
  g: Floats,
  y: Floats,
  log?: boolean,
): Floats {
  const total = (values: Floats): Floats => spread(fold(values, "sum", 0), 0);
  if (!log) return y.mul(g.sub(total(y.mul(g))));
  const shares = expBelow(engine, y, 0);
  // A group of only -Infinity has no shares at all.
  return engine.where(total(shares).eq(0), 0, g.sub(shares.mul(total(g))));
}

// Steps that follow one another.
import type { Engine } from "../../core/index.js";
import { another, type Floats } from "../check.js";
import type { Module } from "../module.js";

/** Runs each step on the result of the one before, in a scope of its own. Only that result outlives a step. */
export function chain(engine: Engine, first: () => Floats, ...steps: ((h: Floats) => Floats)[]): Floats {
  // A step may return what it was given, which need not be the chain's to dispose of.
  const run = (step: () => Floats): Floats => engine.scope(() => another(step()));
  return steps.reduce((h, step) => {
    const next = run(() => step(h));
    h.dispose();
    return next;
  }, run(first));
}

/** A chain of `count` steps that starts from `x`. */
export const repeat = (engine: Engine, x: Floats, count: number, step: (h: Floats, number: number) => Floats): Floats =>
  chain(engine, () => x, ...Array.from({ length: count }, (_, number) => (h: Floats) => step(h, number)));

export const drops = (m: Module, chance: number | undefined): boolean => !!(chance && m.build.store?.training);

/** While training, zeroes each value by `chance`, and scales the rest up to keep the mean. */
export function dropout(m: Module, x: Floats, chance = 0): Floats {
  if (!drops(m, chance)) return x;
  const { engine, live } = m.build;
  return engine.scope(() => {
    const isKept = engine.random(x.shape, { seed: live?.nextSeed() as number }).ge(chance);
    return x.mul(engine.where(isKept, chance < 1 ? 1 / (1 - chance) : 0, 0));
  });
}

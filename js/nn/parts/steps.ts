// Steps that follow one another.
import type { Engine } from "../../core/index.js";
import { another, type Floats } from "../check.js";
import { dropped } from "../dropout.js";
import type { Module } from "../module.js";

/** Runs `count` steps from `x`, each on the result of the one before. Only that result outlives a step. */
export function repeat(engine: Engine, x: Floats, count: number, step: (h: Floats, number: number) => Floats): Floats {
  let h = another(x);
  for (let number = 0; number < count; number++) {
    const before = h;
    // A step may return what it was given, which is about to be disposed.
    h = engine.scope(() => another(step(before, number)));
    before.dispose();
  }
  return h;
}

export const drops = (m: Module, chance: number | undefined): boolean => !!(chance && m.build.store?.training);

export const dropout = (m: Module, x: Floats, chance = 0): Floats => dropped(m.build.store, x, chance);

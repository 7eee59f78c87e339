// How PyG and torch initialise new entries.
import type { Start } from "./entries.js";

export const constant =
  (value: number): Start =>
  (engine, shape) =>
    engine.full(shape, value);

export const zeros: Start = (engine, shape) => engine.full(shape, 0);

/** Uniform between -bound and bound. */
export const uniform =
  (bound: number): Start =>
  (engine, shape, seed) =>
    engine
      .random(shape, { seed })
      .sub(0.5)
      .mul(2 * bound);

/** Glorot's rule, from the last two sizes. */
export const glorot: Start = (engine, shape, seed) =>
  uniform(Math.sqrt(6 / ((shape.at(-2) as number) + (shape.at(-1) as number))))(engine, shape, seed);

// Arrays for scenarios, the same on every run.
import { filled } from "./expect.mjs";

/** From 0 to 1. */
export const noise = (i) => (Math.imul(i ^ (i >>> 7), Math.imul(i, 0x9e3779b1) | 1) >>> 8) / 2 ** 24;
export const shaped = (Class, shape, value) => ({
  data: filled(
    Class,
    shape.reduce((a, b) => a * b),
    value,
  ),
  shape,
});
export const floats = (...shape) => shaped(Float32Array, shape, (i) => noise(i) - 0.5);
export const whole = (limit, ...shape) => shaped(Int32Array, shape, (i) => limit * noise(i + 7));
/** Points with whole coordinates, whose distances are exact and often equal. */
export const lattice = (limit, ...shape) => shaped(Float32Array, shape, (i) => Math.floor(limit * noise(i)));
export const rising = (count, each) => filled(Int32Array, count, (i) => i / each);

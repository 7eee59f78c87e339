// Bandwidth floor: one copy of the E x F floats that every op reads or writes.
import { inPlace } from "./common.mjs";

export const memcpy = {
  name: "memcpy",
  unchecked: true,
  prepare({ E, F }) {
    const from = new Float32Array(E * F).fill(1),
      to = new Float32Array(E * F);
    return inPlace(to, () => to.set(from));
  },
};

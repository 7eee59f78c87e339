// `searchSorted` and `histogram`, at the edges of their bins and of their dtypes.
import { deepEqual } from "node:assert/strict";
import { gives, refuses, values } from "./check.mjs";

const is = async (tensor, want) => deepEqual(await values(tensor), want);

export default {
  async "searchSorted follows the order of a sort, in each dtype"({ engine }) {
    const late = 2n ** 60n;
    for (const [Class, keys, others] of [
      [Float32Array, [-Infinity, -1, 0, -0, 2, 2, Infinity, NaN], [-5, 1, 3e38]],
      [Float32Array, [0, 1, 2, 3], [-1, 0.5, 1.4999, 2.5, 9, NaN, Infinity, -Infinity]],
      [Uint32Array, [0, 2 ** 31, 2 ** 32 - 2], [5, 2 ** 32 - 1]],
      [Int8Array, [-128, -3, -3, 127], [0, -4]],
      [BigInt64Array, [-late, 0n, late, late + 1n], [late - 1n, late + 2n, -1n]],
      [BigInt64Array, [0n, late, 2n * late], [late - 1n, late + 1n]],
    ]) {
      const isLess = (a, b) => a < b || (Number.isNaN(b) && !Number.isNaN(a));
      const [all, given] = [[...keys, ...others], Class.from(keys)];
      const left = all.map((value) => keys.filter((key) => isLess(key, value)).length);
      const right = all.map((value) => keys.filter((key) => !isLess(value, key)).length);
      await is(engine.searchSorted(given, Class.from(all)), left);
      await is(engine.searchSorted(engine.tensor(given), Class.from(all), { side: "right" }), right);
      given.reverse();
      for (const falling of [given, engine.tensor(given)])
        await refuses(
          () => engine.searchSorted(falling, given, { side: "right" }),
          "BAD_ARGUMENT",
          /^searchSorted: keys\[1\]/,
        );
    }
    await refuses(() => engine.searchSorted([[1]], 1), "SHAPE_MISMATCH");
    await refuses(() => engine.searchSorted(Int32Array.of(1), Float32Array.of(1)), "UNSUPPORTED_DTYPE");
  },

  async "a histogram has NumPy's bins"({ engine }) {
    const tenths = Array.from({ length: 21 }, (_, i) => i / 10);
    await is(engine.histogram(tenths, { bins: 10, range: [0, 1] }), [1, 1, 1, 1, 1, 1, 1, 1, 1, 2]);
    await is(engine.histogram([0.3, NaN, -Infinity, Infinity], { bins: 1, range: [0, 0.3] }), [1]);
    await is(engine.histogram([-Infinity, -3e38, 3e38, Infinity], { bins: 2, range: [-1e300, 1e300] }), [1, 1]);
    await is(engine.histogram([5, 5.25, 6], { bins: 2, range: [5, 5] }), [0, 2]);
    await is(engine.histogram(Uint8Array.of(0, 99, 100, 255), { bins: 5, range: [-100, 400] }), [0, 2, 1, 1, 0]);
    await is(engine.histogram(Int32Array.of(0, 1, 2, 3, 4), { bins: 2, range: [0.5, 3.5] }), [1, 2]);
    await is(engine.histogram(Int8Array.of(-128), { bins: 2, range: [-900, -800] }), [0, 0]);
    const noon = 1.7e12;
    const times = BigInt64Array.from([-1, 0, 999, 1000, 2000, 2001], (ms) => BigInt(noon + ms));
    await is(engine.histogram(times, { bins: 2, range: [noon, noon + 2000] }), [2, 2]);
    await gives(
      engine.histogram(
        [
          [0, 1],
          [9, 1],
        ],
        {
          bins: 2,
          range: [0, 2],
          weights: [
            [2, 3],
            [NaN, 4],
          ],
        },
      ),
      [2, 7],
    );
    await is(engine.histogram([], { bins: 2, range: [0, 1] }), [0, 0]);
    for (const wrong of [{ bins: 0 }, { range: [1, 0] }, { range: [0, Infinity] }, { range: [0, NaN] }, { range: [0] }])
      await refuses(() => engine.histogram([1], { bins: 1, range: [0, 1], ...wrong }), "BAD_ARGUMENT");
    await refuses(() => engine.histogram([1], { bins: 1, range: [0, 1], weights: [1, 2] }), "SHAPE_MISMATCH");
  },
};

// Large sorts, counts, scans and searches against one wasm thread, which tests/rust checks against a model.
import { equal, holds, ok } from "../expect.mjs";
import { floats, lattice, noise, rising, shaped, whole } from "../seeded.mjs";
import { pose } from "./choice.mjs";

/** Each call is `[op, ...args]`. Only a distance or a quantile may differ, by rounding. */
async function agree({ strew, open, backend }, calls) {
  const [engine, reference] = [await open(), await strew.createEngine({ backend: "wasm", threads: 1 })];
  for (const [op, ...args] of calls) {
    const [got, want] = [engine, reference].map((each) => each[op](...args)).map((all) => (all.read ? { all } : all));
    for (const [part, tensor] of Object.entries(want)) {
      const { data } = await tensor.read();
      const mayRound = backend === "webgpu" && (part === "distance" || op === "scatterQuantile");
      await holds(got[part], (i) => data[i], mayRound ? 1e-5 : 0).catch((error) => {
        throw new Error(`${op}'s ${part} of [${args[0].shape}]: ${error.message}`);
      });
      tensor.dispose();
    }
  }
  reference.dispose();
}

/** A scenario whose calls are made for a length: one that fills several of a GPU's tiles, or that threads share. */
const large = (calls) => ({
  on: ["threads", "webgpu"],
  run: (context) => agree(context, calls(context.backend === "webgpu" ? 66_001 : 600_001)),
});

export default {
  "long and short rows are sorted": large((n) => [
    ["sort", floats(n)],
    ["sort", floats(33, 257), { descending: true }],
    ["sort", floats(5, n >> 5), { axis: 0 }],
    ["sort", shaped(BigInt64Array, [9001], (i) => BigInt(Math.floor(noise(i) * 5000)) + 2n ** 40n)],
    ["topK", floats(n), { k: 7 }],
    ["topK", whole(50, n >> 10, 1025), { k: 32, largest: false }],
    ["topK", floats(3, 3000), { k: 33 }],
  ]),

  "many keys are counted and grouped": large((n) => [
    ["unique", whole(30, n >> 2, 2)],
    ["unique", shaped(Int32Array, [n >> 3], (i) => Math.imul(i % 5000, 0x9e3779b1))],
    ["nonzero", { ...shaped(Uint8Array, [n], (i) => noise(i) < 0.3), dtype: "bool" }],
    ["bincount", whole(300, n), { size: 290, bounds: "skip" }],
    ["groupBy", whole(70, n >> 2), { by: whole(9, n >> 2), descending: true }],
    ["scatterTopK", floats(n >> 3), whole(300, n >> 3), { k: 30, size: 290, bounds: "skip" }],
    ["scatterQuantile", floats(n >> 3), whole(3, n >> 3), { q: 0.3 }],
  ]),

  "long, wide and segmented tables are scanned": large((n) => [
    ["scan", whole(2 ** 31, n), { dtype: "int32", exclusive: true, offsets: [0, 1024, 1024, 1025, 5000, n] }],
    ["scan", floats(n >> 4, 3), { reduce: "max" }],
    ["scan", lattice(9, 3, n >> 8, 70), { axis: 1, offsets: [0, 32, 33, n >> 8] }],
    ["scan", floats(n >> 1, 3), { axis: 1, reduce: "min" }],
    ["scan", lattice(9, 2, n)],
  ]),

  "neighbours are found in trees and in tiles": large((n) => [
    ["nearest", floats(n >> 3, 3), { k: 8 }],
    ["nearest", lattice(20, 3000, 2), { k: 128, radius: 3, batch: rising(3000, 700) }],
    [
      "nearest",
      floats(4000, 3),
      { k: 3, queries: lattice(2, 300, 3), batch: rising(4000, 13), queryBatch: rising(300, 1) },
    ],
    ["nearest", lattice(4, 1500, 16), { k: 8 }],
    ["nearest", lattice(999, n, 3), { k: 8, queries: lattice(900, 2, 3) }],
    ["nearest", lattice(4, 700, 1001), { k: 8, queries: lattice(3, 5, 1001) }],
  ]),

  "points are sampled, and values are placed among keys": large((n) => [
    ["farthest", lattice(999, n, 3), { count: 12 }],
    ["farthest", lattice(99, n >> 4, 2), { count: 300, batch: rising(n >> 4, 1500) }],
    ["searchSorted", rising(n, 3), whole(n >> 1, n)],
    ["histogram", floats(n), { bins: 300, range: [-0.5, 0.75] }],
  ]),

  // A quadratic search of these would outlast the test's time limit.
  "equal, collinear and far-flung points do not slow a search": {
    async run({ open, backend }) {
      const [engine, n] = [await open(), backend === "webgpu" ? 20_000 : 500_000];
      const check = async (point, expected, options) => {
        const { index, distance } = engine.nearest(
          shaped(Float32Array, [n, 3], (i) => point((i / 3) | 0, i % 3)),
          { k: 1, ...options },
        );
        distance.dispose();
        await holds(index, expected);
      };
      await check(
        () => 2.5,
        (i) => Number(i === 0),
      );
      const beside = shaped(Float32Array, [n, 3], (i) => (i % 6 < 3 ? 1 : 4));
      await check(
        () => 2.5,
        () => 0,
        { queries: beside },
      );
      // The last point is so far away that all the others are equally near it.
      const line = (i) => (i === n - 1 ? 1e30 : i);
      await check(line, (i) => (i === n - 1 ? 0 : Math.abs(i - 1)));
      await check(
        (i, axis) => (axis ? 1e9 : i * 2 ** -100),
        (i) => i ^ 1,
        { batch: rising(n, 2) },
      );
    },
  },

  "a large top-level search goes to a GPU that is faster, and a small one does not": {
    on: ["webgpu"],
    async run(context) {
      const { strew, seen, open } = context;
      pose(context, 1, 100);
      const search = async (n) =>
        (
          await strew.nearest(
            shaped(Float32Array, [n, 1], (i) => i),
            { k: 1 },
          )
        ).index.data[9];
      equal([await search(100), seen.submits], [8, 0], "a neighbour, and the number of submits");
      await search(16_000);
      const probed = seen.submits;
      equal(await search(16_000), 8);
      ok(seen.submits > probed, "the GPU");
      await open();
    },
  },
};

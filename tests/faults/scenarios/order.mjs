// Faults in sorts, counts, scans and searches that a GPU finds late, and results whose length depends on the data.
import { equal, holds, ok, rejects, throws } from "../expect.mjs";
import { floats, rising, shaped } from "../seeded.mjs";

export default {
  "a small quantile across a wide gap keeps its digits, and a whole position takes one member": {
    async run({ open }) {
      const engine = await open();
      await holds(engine.scatterQuantile([0, 1e9], [0, 0], { q: 1e-6 }), () => 1000, 0.01);
      await holds(engine.scatterQuantile([0, 1, ...Array(9).fill(Infinity)], Array(11).fill(0), { q: 0.1 }), () => 1);
    },
  },

  "a batch that falls is refused, even inside a Tensor": {
    async run({ open, backend }) {
      const engine = await open();
      const [points, good, bad] = [floats(100, 2), rising(100, 10), rising(100, 10).with(57, 4)];
      throws(() => engine.nearest(points, { k: 2, batch: bad }), "BAD_OFFSETS", /^nearest: batch\[57\] is 4/);
      const held = engine.index(bad);
      for (const [name, options] of [
        ["batch", { batch: held }],
        ["batch", { queries: floats(3, 2), batch: held, queryBatch: [0, 1, 2] }],
        ["queryBatch", { queries: points, batch: good, queryBatch: held }],
      ]) {
        const [call, message] = [() => engine.nearest(points, { k: 2, ...options }), RegExp(` ${name}\\[57\\] is 4`)];
        if (backend === "wasm") {
          throws(call, "BAD_OFFSETS", message);
          continue;
        }
        for (const part of Object.values(call()))
          await rejects(
            part.read().finally(() => part.dispose()),
            "BAD_OFFSETS",
            message,
          );
        await rejects(engine.sync(), "BAD_OFFSETS", message);
      }
      held.dispose();
    },
  },

  "a bad index in a Tensor spoils every part of a result, and no other": {
    on: ["webgpu"],
    async run({ open }) {
      const engine = await open();
      const [good, bad] = [engine.index([0, 1, 0]), engine.index([0, 7, 0])];
      const parts = engine.scope(() => {
        const spoiled = engine.gather(Int32Array.of(1, 2), bad);
        return [
          engine.bincount(bad, { size: 2 }),
          engine.scatterQuantile([1, 2, 3], bad, { size: 2, q: 0.5 }),
          engine.scan(spoiled),
          ...[
            engine.groupBy(bad, { size: 2 }),
            engine.scatterTopK(spoiled, good, { size: 2, k: 1 }),
            engine.unique(spoiled),
          ].flatMap(Object.values),
        ];
      });
      const sound = engine.scatterQuantile([1, 2, 3], good, { size: 2, q: 0.5 });
      for (const part of parts) await rejects(part.read(), "INDEX_OUT_OF_RANGE");
      await holds(sound, () => 2);
      await rejects(engine.sync(), "INDEX_OUT_OF_RANGE");
      for (const tensor of [good, bad, ...parts]) tensor.dispose();
    },
  },

  "top-level calls cut the padding off": {
    async run({ strew, open, backend }) {
      await open();
      strew.configure({ backend });
      const { count, values, inverse, counts } = await strew.unique(shaped(Int32Array, [3, 2], (i) => i % 4));
      equal([count.data, values.shape, values.data, inverse.data, counts.data].join(" "), "2 2,2 0,1,2,3 0,1,0 2,1");
      ok(values.data.buffer.byteLength === 16, "a buffer with no padding");
      equal((await strew.nonzero([false, false])).index.shape, [0]);
    },
  },
};

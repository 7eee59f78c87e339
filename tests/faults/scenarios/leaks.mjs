// Memory over a long life, counted from outside.
import { discard, equal, filled, ok } from "../expect.mjs";

const MiB = 2 ** 20;

export default {
  "10,000 mixed calls of changing sizes, failing ones included": {
    on: ["wasm", "threads", "webgpu"],
    async run({ open, seen }) {
      const engine = await open();
      let seed = 1;
      const below = (limit) => {
        seed = (seed * 48_271) % 0x7fffffff;
        return seed % limit;
      };
      // One index is used at ever-changing sizes, so its cache of sorts must be bounded.
      const lasting = engine.index(filled(Int32Array, 5000, (i) => i % 50));
      const calls = [
        (x, index, n) => engine.scatter(x, index, { size: n, reduce: ["sum", "max", "var", "replace"][below(4)] }),
        (x, index) => engine.gather(x, engine.index(index)),
        (x, index, n) =>
          engine.aggregateArg(engine.graph({ src: index, dst: index, numNodes: n }).reverse(), x, { reduce: "min" }),
        (x, _, n) => engine.segmentSoftmax(x, [0, below(n), n]),
        () => engine.scatter(new Float32Array(5000), lasting, { size: 50 + below(5000) }),
        (x, _, n) => engine.gather(x, engine.index([n])),
        (x, index) => engine.scatter(x, index, { size: 0 }),
        (x, index) => engine.scatter(engine.tensor(x), index, { reduce: "median" }),
        () =>
          engine.gather(
            { data: new Float32Array(4096), shape: [1, 4096] },
            new Int32Array(below(100) === 0 ? 1000 + below(5000) : 1),
          ),
      ];

      let [failures, halfway, peak] = [0, 0, 0];
      const count = (error) => {
        ok(error.name === "StrewError", `a StrewError, not ${error}`);
        failures++;
      };
      for (let call = 0; call < 10_000; call++) {
        const [n, width] = [1 + below(1500), 1 + below(9)];
        const [x, index] = [
          { data: new Float32Array(n * width), shape: [n, width] },
          filled(Int32Array, n, () => below(n)),
        ];
        try {
          discard(engine, () => calls[below(calls.length)](x, index, n));
        } catch (error) {
          count(error);
        }
        if (call % 25 === 24) {
          await engine.sync().catch(count);
          peak = Math.max(peak, seen.gpuBytes());
        }
        if (call === 5000) halfway = seen.wasmBytes();
      }
      ok(failures > 2000, "many failures");
      ok(engine.memory().bytes < MiB, "a bounded cache of sorts");
      ok(
        seen.wasmBytes() <= Math.max(halfway + 4 * MiB, engine.backend === "wasm" ? 200 * MiB : 0),
        `wasm memory to level off: ${halfway}, then ${seen.wasmBytes()}`,
      );
      ok(peak < 512 * MiB, `under 512 MiB of GPU buffers, not ${peak}`);
      ok(seen.pipelines < 100, `no pipeline for each size: ${seen.pipelines}`);
      lasting.dispose();
    },
  },

  "the cache of pipelines is bounded": {
    on: ["webgpu"],
    async run({ open, seen }) {
      const engine = await open();
      const run = (dtype, reduce, width, axis) => {
        const x = { data: Array(4 * width).fill(1), shape: [2, 2, width], dtype };
        discard(engine, () => [
          engine.segmentReduce(x, [0, 2], { reduce, axis }),
          engine.scatter(x, [0, 0], { reduce, axis }),
        ]);
      };
      for (const dtype of ["int16", "uint16", "int32", "uint32", "float16", "bfloat16", "float32"]) {
        for (const reduce of ["sum", "mean", "prod", "min", "max"]) {
          for (const k of [0, 1, 2, 3]) run(dtype, reduce, k < 2 ? 1 : 4, k % 2);
        }
        await engine.sync();
      }
      const before = seen.pipelines;
      run("float32", "max", 4, 1);
      await engine.sync();
      equal(seen.pipelines, before, "the pipelines made, after a recent call again");
      run("int16", "sum", 1, 0);
      await engine.sync();
      ok(seen.pipelines > before, "the oldest pipeline to have been dropped");
    },
  },
};

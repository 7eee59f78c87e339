// Work past the sizes at which grids, bindings, counters and loops give out.
import { equal, filled, holds } from "../expect.mjs";

const on = ["wasm", "threads", "webgpu"];
/** Enough for threads and for hundreds of workgroups, and odd. */
const MANY = 300_001;

export default {
  // Every shader finds its workgroup in the same way, so two of them stand for all.
  "past 65,535 workgroups": {
    on: ["webgpu"],
    async run({ open, patch }) {
      const [engine, count] = [await open(), 34_000_001];
      let folded = 0;
      patch(GPUComputePassEncoder.prototype, "dispatchWorkgroups", (original, across, down, deep) => {
        if (down > 1) folded++;
        return original(across, down, deep);
      });
      const value = (i) => (i % 1001) - 500;
      await holds(engine.activate(filled(Float32Array, count, value), { activation: "relu" }), (i) =>
        Math.max(value(i), 0),
      );
      const groups = 4_300_001;
      const offsets = filled(Int32Array, groups + 1, (i) => i);
      await holds(engine.segmentReduce(filled(Float32Array, groups, value), offsets), value);
      equal(folded >= 2, true, "whether both grids had a second side");
    },
  },

  "every kernel, on many elements": {
    on,
    async run({ open }) {
      const engine = await open();
      const value = (i) => (i % 1001) - 500;
      const flip = (i) => MANY - 1 - i;
      const [x, index] = [
        engine.tensor(filled(Float32Array, MANY, value)),
        engine.index(filled(Int32Array, MANY, flip)),
      ];
      const offsets = engine.index(filled(Int32Array, MANY + 1, (i) => i));
      const graph = engine.graph({
        src: filled(Int32Array, MANY, flip),
        dst: filled(Int32Array, MANY, (i) => i),
        numNodes: MANY,
      });
      const column = x.reshape([-1, 1]);
      const flipped = (i) => value(flip(i));
      await holds(engine.gather(x, index), flipped);
      await holds(engine.scatter(x, index, { size: MANY, reduce: "replace" }), flipped);
      await holds(engine.scatterElements(x, index, { size: MANY, reduce: "sum" }), flipped);
      await holds(engine.segmentExpand(x, offsets, { size: MANY }), value);
      await holds(engine.segmentSoftmax(x, offsets), () => 1, 1e-6);
      await holds(
        engine.scope(() => engine.aggregateArg(graph, x, { reduce: "max" }).argNode),
        flip,
      );
      await holds(engine.edgeApply(graph, x, x, { op: "sub" }), (i) => flipped(i) - value(i));
      await holds(engine.edgeApply(graph, column, column, { op: "dot" }), (i) => flipped(i) * value(i));
      await holds(engine.elementwise(x, 2, { op: "mul" }), (i) => 2 * value(i));
      await holds(engine.activate(x, { activation: "relu" }), (i) => Math.max(value(i), 0));
      await holds(engine.cast(index, "float32"), flip);
      await holds(
        engine.gather(
          filled(Uint8Array, 7, (i) => i),
          filled(Uint8Array, 4 * MANY, (i) => i % 7),
        ),
        (i) => i % 7,
      );
      await holds(
        engine.linear({ data: filled(Float32Array, 2 * MANY, value), shape: [2 * MANY, 1] }, [[3]]),
        (i) => 3 * value(i),
      );
      for (const handle of [x, index, offsets, graph, column]) handle.dispose();
    },
  },

  "inputs and results over 128 MiB": {
    on,
    async run({ open }) {
      const engine = await open();
      const [rows, width] = [600_000, 64];
      const x = engine.tensor(
        filled(Float32Array, rows * width, (i) => i % 9973),
        { shape: [rows, width] },
      );
      const index = filled(Int32Array, rows, (i) => (i + 1) % rows);
      await holds(engine.gather(x, index), (i) => ((i + width) % (rows * width)) % 9973);
      await holds(engine.scatter(x, index), (i) => ((i + (rows - 1) * width) % (rows * width)) % 9973);
      x.dispose();
    },
  },

  "one group of 20 million": {
    on,
    async run({ open }) {
      const engine = await open();
      const count = 20_000_000;
      const x = engine.tensor(filled(Float32Array, count, (i) => (i === count - 2 ? 5 : i % 2)));
      const index = engine.index(new Uint8Array(count));
      await holds(engine.scatter(x, index, { size: 1 }), () => count / 2 + 5);
      await holds(engine.segmentReduce(x, [0, count], { reduce: "var" }), () => 0.25, 1e-4);
      await holds(
        engine.scope(() => engine.segmentArg(x, [0, count], { reduce: "max" }).arg),
        () => count - 2,
      );
      await holds(
        engine.segmentReduce(new Int32Array(count).fill(2 ** 30), [0, count], { reduce: "mean" }),
        () => 2 ** 30,
      );
      x.dispose();
      index.dispose();
    },
  },

  "17 million groups": {
    on,
    async run({ open }) {
      const [engine, count] = [await open(), 17_000_000];
      const { values, arg } = engine.scatterArg(
        filled(Int32Array, count, (i) => -i),
        filled(Int32Array, count, (i) => count - 1 - i),
        { reduce: "min" },
      );
      await holds(values, (i) => i + 1 - count);
      await holds(arg, (i) => count - 1 - i);
    },
  },

  "a float16 mean of more than 65,504 values": {
    on,
    async run({ open }) {
      const [engine, two] = [await open(), 0x4000];
      const x = { data: new Uint16Array(100_000).fill(two), dtype: "float16" };
      await holds(engine.scatter(x, new Int32Array(100_000), { reduce: "mean" }), () => two);
    },
  },

  "very wide rows on many threads": {
    on: ["threads"],
    async run({ open }) {
      const engine = await open({ threads: 8 });
      equal(engine.threads, 8);
      const images = { data: new Uint8Array(24e6).fill(4, 12e6), shape: [2, 12e6] };
      await holds(engine.segmentReduce(images, [0, 2], { reduce: "mean" }), () => 2);
    },
  },

  "sums of more terms than a shader's loop may have": {
    async run({ open }) {
      const [engine, depth] = [await open(), 300_001];
      const x = { data: new Float32Array(2 * depth).fill(1), shape: [2, depth] };
      await holds(engine.linear(x, x, { bias: [1, 1], activation: "relu" }), () => depth + 1);
      await holds(engine.edgeApply({ src: [0], dst: [1], numNodes: 2 }, x, x, { op: "dot" }), () => depth);
    },
  },

  "10 million edges by 128 features, half of them into one node": {
    on,
    async run({ open, seen }) {
      const engine = await open();
      const [nodes, edges, width] = [100_000, 10_000_000, 128];
      const src = filled(Int32Array, edges, (e) => (e * 7) % nodes);
      const dst = filled(Int32Array, edges, (e) => (e % 2 ? 0 : (e / 2) % nodes));
      const sums = new Float64Array(nodes);
      for (let e = 0; e < edges; e++) sums[dst[e]] += src[e] % 3;
      const x = {
        data: filled(Float32Array, nodes * width, (i) => (Math.floor(i / width) % 3) * (i % 2 ? -1 : 1)),
        shape: [nodes, width],
      };
      await holds(
        engine.aggregate({ src, dst, numNodes: nodes }, x),
        (i) => sums[Math.floor(i / width)] * (i % 2 ? -1 : 1),
      );
      equal(seen.wasmBytes() + seen.gpuBytes() < (edges * width * 4) / 5, true, "memory far below edges × features");
    },
  },
};

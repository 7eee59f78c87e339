// What the GPU is asked to do, counted from outside.
import { equal, filled, holds, ok, onSpareEngine, pause } from "../expect.mjs";

const on = ["webgpu"];

/** Counts the calls of some methods. */
function counter(patch, prototype, ...names) {
  const counted = { calls: 0 };
  for (const name of names) {
    patch(prototype, name, (original, ...args) => {
      counted.calls++;
      return original(...args);
    });
  }
  return counted;
}

export default {
  "a scatter with a new index of a million entries takes 16 dispatches": {
    on,
    async run({ open, patch }) {
      const [engine, size, count] = [await open(), 169_343, 1_166_243];
      const dispatches = counter(patch, GPUComputePassEncoder.prototype, "dispatchWorkgroups");
      const keys = filled(Int32Array, count, (i) => (i % 3 ? (i * 7919) % size : 5));
      const [x, index] = [engine.tensor(new Float32Array(count).fill(1)), engine.index(keys)];
      const sums = engine.scatter(x, index, { size });
      const expected = new Int32Array(size);
      for (const key of keys) expected[key]++;
      await holds(sums, (i) => expected[i]);
      // One more makes the index, in a program that has a new one for each call.
      ok(dispatches.calls + 1 <= 16, `at most 16 dispatches, not ${dispatches.calls + 1}`);
      for (const tensor of [x, index]) tensor.dispose();
    },
  },

  "long work is submitted about every 10^10 multiply-adds": onSpareEngine(async (engine, { patch, seen }) => {
    // A software GPU would take hours, so the dispatches are left out.
    let isDone = false;
    patch(GPUComputePassEncoder.prototype, "dispatchWorkgroups", (original, ...args) => isDone && original(...args));
    const [square, small] = [engine.full([4096, 4096], 1), engine.full([1024, 1024], 1)];
    const [wide, narrow] = [engine.full([1e5, 64], 1), engine.full([2e6, 3], 1)];
    // Each has the least that it can cost.
    const jobs = [
      ["one product", 4096 ** 3, () => square.matmul(square)],
      ["many products", 100 * 1024 ** 3, () => Array.from({ length: 100 }, () => small.matmul(small).dispose())],
      ["a search of all points", 1e5 * 1e5 * 64, () => engine.nearest(wide, { k: 1 })],
      ["a search of a tree", 2e6 * 16 * 1000, () => engine.nearest(narrow, { k: 16 })],
    ];
    for (const [name, cost, run] of jobs) {
      await pause();
      const before = seen.submits;
      run();
      await pause();
      const [submits, fewest] = [seen.submits - before, cost / 1e10];
      ok(submits >= fewest && submits <= 5 * fewest, `${name} to take ${fewest} submits or a few more, not ${submits}`);
    }
    isDone = true;
  }, on),

  "a sum along an axis takes a dispatch for each level, and none to describe the axis": {
    on,
    async run({ open, patch }) {
      const engine = await open();
      const x = engine.tensor(new Float32Array(8000).fill(1), { shape: [1000, 8] });
      const dispatches = counter(patch, GPUComputePassEncoder.prototype, "dispatchWorkgroups");
      await holds(x.sum({ axis: 1 }), () => 8);
      equal(dispatches.calls, 2, "the dispatches of short sums and a seal");
      await holds(x.sum({ axis: 0 }), () => 1000);
      equal(dispatches.calls, 2 + 3, "those, and the dispatches of long sums and a seal");
      x.dispose();
    },
  },

  "20 ops with plain numbers and a read are one submit": {
    on,
    async run({ open, seen }) {
      const engine = await open();
      const result = engine.scope(() => {
        let x = engine.tensor(new Float32Array(1000));
        for (let step = 1; step <= 20; step++) x = engine.scope(() => engine.elementwise(x, step, { op: "add" }));
        return x;
      });
      await holds(result, () => 210);
      equal(seen.submits, 1, "the number of submits");
    },
  },

  "only Firefox is prompted to look for finished work, and only while a read waits": {
    on,
    async run({ open, patch, seen }) {
      const [engine, isFirefox] = [await open(), navigator.userAgent.includes("Firefox/")];
      patch(GPUBuffer.prototype, "mapAsync", (original, ...args) => original(...args).then(() => pause(50)));
      await holds(engine.gather([1, 2], [1]), () => 2);
      const { submits } = seen;
      equal(submits > 1, isFirefox, "whether there were more submits than the read's own");
      await pause(50);
      equal(seen.submits, submits, "the submits once the read has ended");
    },
  },

  "a training step takes few dispatches, and another size of graph compiles nothing": {
    on,
    async run({ open, patch, seen }) {
      const [engine, nn, train] = [await open(), await import("/dist/nn.js"), await import("/dist/train.js")];
      const dispatches = counter(patch, GPUComputePassEncoder.prototype, "dispatchWorkgroups");
      for (const [most, options] of [
        [250, { conv: "gin", numLayers: 3, norm: "batchNorm" }],
        [50, { conv: "gcn", numLayers: 2, dropout: 0.5 }],
      ]) {
        const store = nn.parameters(engine, { seed: 0 });
        const model = nn.basicGnn(engine, store, "", { inChannels: 8, hiddenChannels: 16, outChannels: 4, ...options });
        const optimizer = train.adam(store);
        const counts = [];
        for (const nodes of [301, 333]) {
          const ends = (step) => filled(Int32Array, 5 * nodes, (i) => (i * step + (i >> 4)) % nodes);
          const graph = engine.graph({ src: ends(7), dst: ends(11), numNodes: nodes });
          const [x, labels] = [
            engine.random([nodes, 8], { seed: 1 }),
            engine.index(filled(Int32Array, nodes, (i) => i % 4)),
          ];
          for (let step = 0; step < 2; step++) {
            dispatches.calls = 0;
            const loss = optimizer.minimize(() => train.crossEntropy(engine, model.forward(x, graph), labels));
            ok((await loss.item()) > 0, "a loss");
            loss.dispose();
          }
          ok(dispatches.calls <= most, `at most ${most} dispatches for ${options.conv}, not ${dispatches.calls}`);
          counts.push(seen.pipelines);
          for (const handle of [graph, x, labels]) handle.dispose();
        }
        equal(counts[1], counts[0], `the pipelines after another size of ${options.conv}`);
        for (const handle of [optimizer, model, store]) handle.dispose();
      }
    },
  },

  "a steady frame makes no buffer, pipeline or bind group": {
    on,
    async run({ open, patch }) {
      const [engine, nodes] = [await open(), 500];
      const made = counter(patch, GPUDevice.prototype, "createBuffer", "createComputePipeline", "createBindGroup");
      const ends = (step) => filled(Int32Array, 4 * nodes, (i) => (i % 2 ? (i * step) % nodes : 0));
      const graph = engine.graph({ src: ends(7), dst: ends(11), numNodes: nodes });
      const [dst, each] = [engine.index(ends(11)), engine.index(ends(3))];
      const vertices = engine.device.createBuffer({ size: 32 * nodes, usage: GPUBufferUsage.STORAGE });
      let points = engine.tensor({ data: new Float32Array(3 * nodes).fill(1), shape: [nodes, 3] });
      async function frame(number) {
        const moved = engine.scope(() => {
          let x = engine.aggregate(graph, points, { reduce: "mean" });
          x = engine.scatter(engine.gather(x, dst), engine.gather(dst, each), { size: nodes, reduce: "max" });
          // More dispatches than one submit holds.
          const steps = number < 10 ? 300 : 0;
          for (let step = 0; step < steps; step++) x = engine.elementwise(x, number / 1000, { op: "mul" });
          return engine.elementwise(x, [number, 0, 0], { op: "add" });
        });
        points.dispose();
        points = moved;
        points.copyTo(vertices, { byteOffset: 4, byteStride: 32 });
        await (number < 10 ? points.read() : pause());
      }
      // First long frames that each read, then short ones with no read, enough of them to be audited.
      for (const [first, steady, end] of [
        [0, 5, 10],
        [10, 15, 90],
      ]) {
        for (let number = first; number < end; number++) {
          if (number === steady) made.calls = 0;
          await frame(number);
        }
        equal(made.calls, 0, `what frames ${steady} to ${end} made`);
      }
      for (const handle of [graph, dst, each, points]) handle.dispose();
      vertices.destroy();
    },
  },
};

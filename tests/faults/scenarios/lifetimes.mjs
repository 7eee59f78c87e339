// Handles, scopes, and calls that overlap.
import { equal, filled, holds, ok, pause, rejects, throws } from "../expect.mjs";

const RING = { src: [0, 1], dst: [1, 0], numNodes: 2 };

export default {
  "a handle may be disposed twice, or during a read": {
    async run({ open }) {
      const engine = await open();
      const tensor = engine.gather([1, 2, 3], [2, 1]);
      const reading = tensor.read();
      tensor.dispose();
      const successor = engine.gather([7, 8, 9], [0, 1]);
      tensor[Symbol.dispose]();
      equal((await reading).data, [3, 2]);
      await holds(successor, (i) => 7 + i);
    },
  },

  "an engine may be disposed during a read, and is then unusable": {
    async run({ open }) {
      const engine = await open();
      const tensor = engine.scatter([1, 2], [0, 0]);
      const [reading, syncing] = [tensor.read(), engine.sync()];
      engine.dispose();
      engine.dispose();
      equal((await reading).data, [3]);
      await syncing;
      throws(() => engine.tensor([1]), "DISPOSED");
      await rejects(tensor.read(), "DISPOSED");
      await rejects(engine.sync(), "DISPOSED");
      tensor.dispose();
      await open();
    },
  },

  "a disposed handle is refused, and others on its storage live on": {
    async run({ open }) {
      const engine = await open();
      const [tensor, graph] = [engine.tensor([1, 2, 3, 4]), engine.graph(RING)];
      const square = tensor.reshape([2, -1]);
      tensor.dispose();
      graph.dispose();
      throws(() => engine.gather(tensor, [0]), "DISPOSED", /gather: x/);
      throws(() => engine.aggregate(graph, [1, 2]), "DISPOSED", /aggregate: graph/);
      for (const use of [() => tensor.reshape([4]), () => graph.reverse(), () => engine.keep(tensor)])
        throws(use, "DISPOSED");
      await rejects(tensor.read(), "DISPOSED");
      equal(square.shape, [2, 2]);
      await holds(square, (i) => i + 1);
    },
  },

  "a handle of another engine is refused": {
    async run({ strew, open }) {
      const [other, engine] = [await open({ backend: "webgpu" }), await open()];
      const [tensor, graph] = [other.tensor([1, 2]), other.graph(RING)];
      throws(() => engine.gather(tensor, [0]), "BAD_ARGUMENT", /another engine/);
      throws(() => engine.aggregate(graph, [1, 2]), "BAD_ARGUMENT", /another engine/);
      throws(() => engine.keep(tensor), "BAD_ARGUMENT");
      await rejects(strew.gather(tensor, [0]), "BAD_ARGUMENT");
    },
  },

  "a scope disposes what is neither kept nor returned": {
    async run({ open }) {
      const engine = await open();
      const count = () => engine.memory().tensors;
      let kept;
      const result = engine.scope(() => {
        const inner = engine.scope(() => {
          kept = engine.keep(engine.tensor([0]));
          engine.graph(RING).edges();
          return [engine.tensor([1]), engine.tensor([2])];
        });
        equal(count(), 3);
        const cyclic = { map: new Map([["first", [inner[0]]]]) };
        cyclic.self = cyclic;
        return cyclic;
      });
      equal(count(), 2);
      const failing = () => [engine.tensor([3]), engine.gather([1], [5])];
      throws(() => engine.scope(failing), "INDEX_OUT_OF_RANGE");
      throws(() => engine.scope(async () => engine.tensor([4])), "BAD_ARGUMENT", /promise/);
      await holds(kept, () => 0);
      await holds(result.map.get("first")[0], () => 1);
    },
  },

  "storage goes after garbage collection": {
    async run({ open }) {
      const engine = await open();
      (() => void engine.aggregate(engine.graph(RING), engine.tensor([1, 2])))();
      for (let round = 0; round < 100 && engine.memory().bytes > 0; round++) {
        await pause(10);
        await gc({ type: "major", execution: "async" });
      }
    },
  },

  "an engine that is collected frees its buffers, and leaves its device to a renderer": {
    on: ["webgpu"],
    async run({ strew, open, seen }) {
      const device = await strew.createEngine({ backend: "webgpu" }).then(async (engine) => {
        await engine.gather([1, 2], [0]).read();
        return engine.device;
      });
      for (let round = 0; round < 100 && seen.buffers.size > 0; round++) {
        await pause(10);
        await gc({ type: "major", execution: "async" });
      }
      equal(await Promise.race([device.lost, pause(50)]), undefined, "the loss of the device");
      await open();
    },
  },

  "200 calls at once each see their arrays as they were": {
    on: ["wasm", "threads", "webgpu"],
    async run({ strew, backend, open }) {
      const { threads } = await open();
      strew.configure({ backend, threads });
      const [x, index] = [new Float32Array(50), new Int32Array(50)];
      // The first round meets an engine that is still opening.
      for (let round = 0; round < 2; round++) {
        const calls = Array.from({ length: 200 }, (_, i) => {
          const options = { size: 7 };
          const call = strew.scatter(x.fill(i), index.fill(i % 10 === 9 ? 7 : i % 7), options);
          [x[0], index[0], options.size] = [NaN, -1, 0];
          return i % 10 === 9
            ? rejects(call, "INDEX_OUT_OF_RANGE")
            : call.then(({ data }) => equal(data[i % 7], 50 * i));
        });
        await Promise.all(calls);
      }
    },
  },

  "results are kept while wasm memory grows": {
    on: ["wasm", "threads"],
    async run({ open, seen }) {
      const engine = await open();
      const tensor = engine.tensor(filled(Float32Array, 1000, (i) => i));
      const [{ data }, before] = [await tensor.read(), seen.wasmBytes()];
      engine.scatter([1], [0], { size: 2 ** 25 }).dispose();
      ok(seen.wasmBytes() > before, "the memory to grow");
      equal([data.length, data[999]], [1000, 999]);
      await holds(tensor, (i) => i);
    },
  },

  "work is submitted before control returns to the event loop, and once": {
    on: ["webgpu"],
    async run({ open, seen }) {
      const engine = await open();
      const [x, graph] = [engine.tensor([1, 2]), engine.graph(RING)];
      const result = engine.scope(() => engine.aggregate(graph, engine.aggregate(graph, x)));
      await Promise.resolve();
      equal(seen.submits, 1, "the number of submits");
      await holds(result, (i) => i + 1);
      x.dispose();
      graph.dispose();
    },
  },
};

// A GPU that drops work and reports it done, as Metal does when it aborts a command buffer.
import { equal, holds, ok, pause, rejects } from "../expect.mjs";

const on = ["webgpu"];
const DROPPED = ["BACKEND_UNAVAILABLE", /dropped/];

/** Gives a function that runs `body`, and has a method do nothing until the next turn of the event loop. */
function dropper(patch, method, { prototype } = GPUQueue) {
  let isDropping = false;
  patch(prototype, method, (original, ...args) => (isDropping ? undefined : original(...args)));
  return async (body) => {
    isDropping = true;
    const result = body();
    await pause();
    isDropping = false;
    return result;
  };
}

export default {
  "a dropped submit spoils its results and all made from them, and nothing else": {
    on,
    async run({ open, patch }) {
      const [dropping, engine] = [dropper(patch, "submit"), await open()];
      const x = engine.tensor([1, 2, 3]);
      const times = (factor, from = x) => engine.scope(() => engine.elementwise(from, factor, { op: "mul" }));
      await holds(times(2), (i) => 2 * (i + 1));
      const earlier = times(5);
      await pause();
      const lost = await dropping(() => times(3));
      const [derived, later] = [times(2, lost), times(7)];
      await rejects(derived.read(), ...DROPPED);
      await rejects(lost.read(), ...DROPPED);
      await rejects(engine.sync(), ...DROPPED);
      await engine.sync();
      await holds(earlier, (i) => 5 * (i + 1));
      await holds(later, (i) => 7 * (i + 1));
      for (const tensor of [x, lost, derived]) tensor.dispose();
    },
  },

  "a read whose own submit is dropped fails, and can be made again": {
    on,
    async run({ open, patch }) {
      const [dropping, engine] = [dropper(patch, "submit"), await open()];
      await holds(engine.gather([1, 2], [0]), () => 1);
      const second = engine.gather([1, 2], [1]);
      await pause();
      // The map answers only once the GPU has stopped dropping work.
      patch(GPUBuffer.prototype, "mapAsync", (original, ...args) => original(...args).then(() => pause(20)));
      await dropping(() => rejects(second.read(), ...DROPPED));
      await rejects(engine.sync(), ...DROPPED);
      await holds(second, () => 2);
    },
  },

  "a dropped upload spoils its tensor": {
    on,
    async run({ open, patch }) {
      const [dropping, engine] = [dropper(patch, "writeBuffer"), await open()];
      await holds(engine.tensor([1]), () => 1);
      const lost = await dropping(() => engine.tensor([2]));
      await rejects(lost.read(), ...DROPPED);
      await rejects(engine.sync(), ...DROPPED);
      lost.dispose();
    },
  },

  "an upload that is dropped with a renderer's submit spoils its tensor": {
    on,
    async run({ open, patch }) {
      const engine = await open();
      let isDropping = false;
      patch(GPUQueue.prototype, "writeBuffer", (original, ...args) => (isDropping ? undefined : original(...args)));
      await holds(engine.tensor([1]), () => 1);
      isDropping = true;
      const lost = engine.tensor([2]);
      isDropping = false;
      await rejects(lost.read(), ...DROPPED);
      await rejects(engine.sync(), ...DROPPED);
      lost.dispose();
    },
  },

  "a compute pass that is dropped alone spoils its results": {
    on,
    async run({ open, patch }) {
      const [dropping, engine] = [dropper(patch, "dispatchWorkgroups", GPUComputePassEncoder), await open()];
      const [x, index] = [engine.tensor([1, 2]), engine.index([1])];
      const ops = [() => engine.elementwise(x, x, { op: "add" }), () => engine.gather(x, engine.gather(index, [0, 0]))];
      for (const op of ops) {
        const lost = await dropping(() => engine.scope(op));
        await rejects(lost.read(), ...DROPPED);
        await rejects(engine.sync(), ...DROPPED);
        lost.dispose();
      }
      for (const tensor of [x, index]) tensor.dispose();
    },
  },

  "a sort that was dropped is done again": {
    on,
    async run({ open, patch }) {
      const [dropping, engine] = [dropper(patch, "submit"), await open()];
      const graph = engine.graph({ src: [0, 1, 2], dst: [2, 2, 0], numNodes: 3 });
      const x = engine.tensor([1, 2, 4]);
      await engine.sync();
      (await dropping(() => engine.aggregate(graph, x))).dispose();
      await rejects(engine.sync(), ...DROPPED);
      await holds(engine.aggregate(graph, x), (i) => [4, 0, 3][i]);
      for (const handle of [graph, x]) handle.dispose();
    },
  },

  "a drop is remembered through hundreds of submits with no read": {
    on,
    async run({ open, patch }) {
      const [dropping, engine] = [dropper(patch, "submit"), await open()];
      let maps = 0;
      patch(GPUBuffer.prototype, "mapAsync", (original, ...args) => {
        maps++;
        return original(...args);
      });
      const one = engine.tensor([1]);
      const lost = await dropping(() => engine.elementwise(one, one, { op: "add" }));
      let count = engine.tensor([0]);
      for (let step = 0; step < 600; step++) {
        const next = engine.elementwise(count, one, { op: "add" });
        count.dispose();
        count = next;
        await null;
      }
      ok(maps <= 600 / 128, `one audit in 128 submits, not ${maps} in all`);
      maps = 0;
      await holds(count, () => 600);
      equal(maps, 1, "the maps for a read");
      await rejects(lost.read(), ...DROPPED);
      await rejects(engine.sync(), ...DROPPED);
      for (const tensor of [one, lost]) tensor.dispose();
    },
  },
};

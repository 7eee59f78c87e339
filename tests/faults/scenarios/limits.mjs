// Sizes that cannot be had.
import { equal, holds, ok, throws } from "../expect.mjs";

export default {
  "a size that overflows is refused before any allocation": {
    async run({ open, seen }) {
      const engine = await open();
      const [row, index] = [{ data: new Float32Array(2 ** 16), shape: [1, 2 ** 16] }, new Uint8Array(2 ** 16)];
      const column = { ...row, shape: [2 ** 16, 1] };
      const calls = [
        () => engine.gather(row, index),
        () => engine.scatter(row, [0], { size: 2 ** 16 }),
        () => engine.scatter(row, [0], { size: 2 ** 14 }),
        () => engine.scatter([1], [0], { size: 2 ** 32 }),
        () => engine.scatter([1], new BigInt64Array([2n ** 40n])),
        () => engine.scatterND([1], [[0, 0]], { reduce: "sum", shape: [2 ** 20, 2 ** 20] }),
        () => engine.segmentExpand(row, [0, 2 ** 16]),
        () => engine.aggregate({ src: [], dst: [], numSrc: 1, numDst: 2 ** 16 }, row),
        () => engine.argBackward(row, { data: new Int8Array(2 ** 16), shape: row.shape }, { size: 2 ** 16 }),
        () => engine.linear(column, column),
        () => engine.elementwise(row, column, { op: "add" }),
        () => engine.tensor([], { shape: [0, 2 ** 16, 2 ** 16] }),
        () => engine.tensor([1], { shape: Array(9).fill(1) }),
      ];
      const before = seen.wasmBytes();
      for (const call of calls) throws(call, "TOO_LARGE");
      equal(seen.made, 0, "the number of buffers made");
      ok(seen.wasmBytes() < before + 2 ** 22, "wasm memory not to grow");
    },
  },

  "full wasm memory is an error, and addresses above 2 GiB work": {
    on: ["wasm", "threads"],
    async run({ open, seen }) {
      const engine = await open();
      const held = [];
      const hoard = (size) => {
        for (;;) held.push(engine.scatter(new Uint32Array([held.length]), [size - 1], { size }));
      };
      for (const size of [2 ** 26, 2 ** 20, 2 ** 12, 1]) throws(() => hoard(size), "OUT_OF_MEMORY", /^scatter/);
      ok(seen.wasmBytes() > 3.9 * 2 ** 30, "nearly 4 GiB in use");

      // Room is made at the top of memory alone.
      const large = held.filter(({ shape }) => shape[0] === 2 ** 26);
      for (const tensor of held.slice(large.length - 1)) tensor.dispose();
      await holds(engine.gather(large.at(-2), [2 ** 26 - 1]), () => large.length - 2);
      const x = { data: new Float32Array(2 ** 22).map((_, i) => i % 1000), shape: [2 ** 18, 16] };
      const nodes = new Int32Array(2 ** 18).map((_, i) => i);
      await holds(engine.aggregate({ src: nodes, dst: nodes, numNodes: 2 ** 18 }, x), (i) => i % 1000);
      throws(() => engine.gather([1], [3]), "INDEX_OUT_OF_RANGE", /index\[0\] is 3/);
      for (const tensor of held) tensor.dispose();
    },
  },
};

// Sharing buffers with a renderer on the engine's device.
import { equal, holds, rejects, throws } from "../expect.mjs";

export default {
  "tensors go to and from a renderer's buffers": {
    on: ["webgpu"],
    async run({ open }) {
      const engine = await open();
      const { device } = engine;
      const shared = device.createBuffer({ size: 16, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
      device.queue.writeBuffer(shared, 0, new Uint8Array(16).fill(9));
      engine.scope(() => engine.gather(new Uint8Array([1, 2, 3, 4, 5]), [4, 3, 2, 1, 0]).copyTo(shared, 4));
      const [bytes, truths] = ["uint8", "bool"].map((dtype) => engine.fromBuffer(shared, { shape: [3, 5], dtype }));
      shared.destroy();
      equal(bytes.shape, [3, 5]);
      const expected = [9, 9, 9, 9, 5, 4, 3, 2, 1, 0, 0, 0, 9, 9, 9];
      await holds(bytes, (i) => expected[i]);
      await holds(truths, (i) => Math.min(expected[i], 1));
    },
  },

  "a buffer that cannot serve is refused": {
    on: ["webgpu"],
    async run({ open }) {
      const [other, engine] = [await open(), await open()];
      const make = (usage, { device } = engine) => device.createBuffer({ size: 8, usage });
      const [source, target, foreign] = [
        make(GPUBufferUsage.COPY_SRC),
        make(GPUBufferUsage.COPY_DST),
        make(GPUBufferUsage.COPY_SRC, other),
      ];
      const [tensor, pair] = [engine.tensor([1, 2]), { shape: [2], dtype: "float32" }];
      throws(() => tensor.copyTo(source), "BAD_ARGUMENT", /COPY_DST/);
      throws(() => tensor.copyTo(target, 4), "BAD_ARGUMENT", /8 bytes/);
      throws(() => tensor.copyTo(target, 2), "BAD_ARGUMENT", /byteOffset is 2/);
      throws(() => tensor.copyTo({ size: 8, usage: 8 }), "BAD_ARGUMENT", /GPUBuffer/);
      throws(() => engine.fromBuffer(target, pair), "BAD_ARGUMENT", /COPY_SRC/);
      throws(() => engine.fromBuffer(source, { ...pair, shape: [3] }), "BAD_ARGUMENT", /12 are needed/);
      for (const buffer of [source, target]) buffer.destroy();
      for (const buffer of [source, foreign]) {
        const copy = engine.fromBuffer(buffer, pair);
        await rejects(copy.read(), "BAD_ARGUMENT", /^fromBuffer/);
        await rejects(engine.sync(), "BAD_ARGUMENT");
        copy.dispose();
      }
      foreign.destroy();
      await holds(tensor, (i) => i + 1);
    },
  },

  "a wasm engine has no GPU buffers": {
    on: ["wasm"],
    async run({ open }) {
      const engine = await open();
      throws(() => engine.scope(() => engine.tensor([1]).copyTo({})), "BAD_ARGUMENT", /wasm/);
      throws(() => engine.fromBuffer({}, { shape: [1], dtype: "float32" }), "BAD_ARGUMENT", /wasm/);
    },
  },
};

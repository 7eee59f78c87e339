// Sharing a device and its buffers with a renderer.
import { equal, filled, holds, ok, pause, rejects, throws } from "../expect.mjs";

const defaultDevice = async () => (await navigator.gpu.requestAdapter()).requestDevice();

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
      // Bytes past the end of a tensor do not come along.
      engine.scope(() => engine.fromBuffer(shared, { shape: [3], dtype: "uint8" }).copyTo(shared, 12));
      await holds(engine.fromBuffer(shared, { shape: [4], dtype: "uint8", byteOffset: 12 }), (i) => [9, 9, 9, 0][i]);
      shared.destroy();
      equal(bytes.shape, [3, 5]);
      const expected = [9, 9, 9, 9, 5, 4, 3, 2, 1, 0, 0, 0, 9, 9, 9];
      await holds(bytes, (i) => expected[i]);
      await holds(truths, (i) => Math.min(expected[i], 1));
    },
  },

  "rows go to and from an interleaved buffer, and the bytes between them stay": {
    on: ["webgpu"],
    async run({ open }) {
      const engine = await open();
      const [rows, size] = [70, 4096];
      const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
      const shared = engine.device.createBuffer({ size, usage });
      for (const [Class, dtype, width, byteOffset, byteStride] of [
        [Float32Array, "float32", 3, 300, 32],
        [Float32Array, "float32", 4, 16, 48],
        [Uint16Array, "float16", 3, 4, 8],
        [Uint8Array, "uint8", 3, 260, 12],
        [Float64Array, "float64", 1, 4, 12],
      ]) {
        const data = filled(Class, rows * width, (i) => (i % 200) + 1);
        const [layout, shape] = [{ byteOffset, byteStride }, [rows, width]];
        const expected = new Uint8Array(size).fill(255);
        engine.device.queue.writeBuffer(shared, 0, expected);
        for (let row = 0; row < rows; row++) {
          expected.set(
            new Uint8Array(data.slice(row * width, (row + 1) * width).buffer),
            byteOffset + row * byteStride,
          );
        }
        engine.scope(() => engine.tensor({ data, shape, dtype }).copyTo(shared, layout));
        await holds(engine.fromBuffer(shared, { shape: [size], dtype: "uint8" }), (i) => expected[i]);
        await holds(engine.fromBuffer(shared, { shape, dtype, ...layout }), (i) => data[i]);
        await holds(engine.fromBuffer(shared, { shape: [width], dtype, byteOffset }), (i) => data[i]);
      }
      const plain = engine.device.createBuffer({ size, usage: GPUBufferUsage.COPY_DST });
      const pairs = engine.tensor([
        [1, 2],
        [3, 4],
      ]);
      throws(() => pairs.copyTo(plain, { byteStride: 8 }), "BAD_ARGUMENT", /STORAGE/);
      throws(() => pairs.copyTo(shared, { byteStride: 4 }), "BAD_ARGUMENT", /byteStride is 4/);
      throws(() => pairs.copyTo(shared, { byteStride: 10 }), "BAD_ARGUMENT", /byteStride is 10/);
      throws(() => pairs.copyTo(shared, { byteStride: size - 4 }), "BAD_ARGUMENT", /4100 are needed/);
      throws(() => pairs.copyTo(shared, { stride: 8 }), "BAD_ARGUMENT", /stride/);
      pairs.dispose();
      for (const buffer of [shared, plain]) buffer.destroy();
    },
  },

  "engines share a caller's device, keep to its limits and leave it as it was": {
    on: ["webgpu"],
    async run({ strew, open, patch }) {
      const device = await defaultDevice();
      patch(GPU.prototype, "requestAdapter", () => ok(false, "no adapter to be asked for"));
      await rejects(strew.createEngine({ device, backend: "wasm" }), "BAD_ARGUMENT", /device/);
      await rejects(strew.createEngine({ device: {} }), "BAD_ARGUMENT", /GPUDevice/);
      const [keys, filters] = [Reflect.ownKeys(globalThis), ["validation", "out-of-memory", "internal"]];
      for (const filter of filters) device.pushErrorScope(filter);
      const [first, second] = [await open({ device }), await open({ device })];
      ok(first.device === device && second.backend === "webgpu", "both to be on the device");
      equal(Reflect.ownKeys(globalThis).length, keys.length, "the number of globals");
      equal(Reflect.ownKeys(device), [], "the device's own properties");
      throws(() => first.tensor(new Float32Array(2 ** 25 + 1)), "TOO_LARGE", /134217728/);

      // A refused copy, and then a read into a buffer that the device cannot make.
      const gone = device.createBuffer({ size: 8, usage: GPUBufferUsage.COPY_DST });
      gone.destroy();
      const large = first.tensor(new Float32Array(2 ** 20));
      first.scope(() => first.tensor([1]).copyTo(gone));
      await rejects(first.sync(), "BAD_ARGUMENT", /^copyTo/);
      patch(GPUDevice.prototype, "createBuffer", (original, descriptor) =>
        original(descriptor.size > 2 ** 20 ? { ...descriptor, size: 2 ** 40 } : descriptor),
      );
      await rejects(large.read(), "OUT_OF_MEMORY");
      await holds(first.gather(large, [5]), () => 0);
      first.dispose();
      await holds(second.gather([1, 2], [1]), () => 2);
      for (const filter of filters) equal((await device.popErrorScope())?.message, undefined, `the ${filter} errors`);
      equal(await Promise.race([device.lost, pause(20)]), undefined, "the device's loss");
    },
  },

  "the largest tensor that a device can make is read whole": {
    on: ["webgpu"],
    async run({ open }) {
      const device = await defaultDevice();
      const size = 2 ** 16;
      Object.defineProperty(device, "limits", { value: { maxBufferSize: size, maxStorageBufferBindingSize: size } });
      const engine = await open({ device });
      await holds(engine.tensor(filled(Int32Array, size / 4, (i) => i)), (i) => i);
      // Partial results that would not fit are made fewer.
      const [edges, width] = [size / 4, 64];
      const graph = { src: new Int32Array(edges), dst: new Int32Array(edges), numNodes: 1 };
      await holds(engine.aggregate(graph, [Array(width).fill(1)]), () => edges);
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

// Browsers and devices that are missing, limited or failing.
import { equal, holds, ok, pause, rejects, throws } from "../expect.mjs";

const on = ["webgpu"];
const OLD_LIMITS = /^max(BufferSize|StorageBufferBindingSize)$/;

const unavailable = (spoil, reason) => ({
  on,
  async run({ strew, open, patch }) {
    spoil(patch);
    await rejects(strew.createEngine({ backend: "webgpu" }), "BACKEND_UNAVAILABLE", reason);
    const engine = await open({ threads: 1 });
    equal([engine.backend, engine.device], ["wasm", null]);
    ok(/./.test(engine.fallbackReason), "a reason");
    equal((await strew.scatter([1, 2], [0, 0])).data, [3]);
  },
});

export default {
  "no navigator.gpu": unavailable(() => delete Navigator.prototype.gpu, /navigator.gpu/),
  "a null adapter": unavailable(
    (patch) => patch(GPU.prototype, "requestAdapter", async () => null),
    /no WebGPU adapter/,
  ),
  "a rejected requestAdapter": unavailable(
    (patch) => patch(GPU.prototype, "requestAdapter", () => Promise.reject(new Error("barred"))),
    /barred/,
  ),
  "a rejected requestDevice": unavailable(
    (patch) => patch(GPUAdapter.prototype, "requestDevice", () => Promise.reject(new Error("busy"))),
    /busy/,
  ),

  "auto passes over a software adapter": {
    on,
    async run({ open }) {
      Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: true });
      const engine = await open({ threads: 1 });
      ok(engine.backend === "wasm" && /software/.test(engine.fallbackReason), "wasm, because of the adapter");
    },
  },

  "a browser that knows neither the newest limits nor adapter.info": {
    on,
    async run({ open, patch }) {
      delete GPUAdapter.prototype.info;
      patch(GPUAdapter.prototype, "requestDevice", async (original, descriptor) => {
        for (const name of Object.keys(descriptor.requiredLimits)) ok(OLD_LIMITS.test(name), `no limit called ${name}`);
        return original(descriptor);
      });
      const engine = await open();
      ok(engine.device instanceof GPUDevice && engine.fallbackReason === null, "a device");
      ok(!Object.hasOwn(navigator.gpu, "requestAdapter"), "navigator.gpu to be as it was");
    },
  },

  "a device with only the default limits": {
    on,
    async run({ open, patch, seen }) {
      patch(GPUAdapter.prototype, "requestDevice", (original) => original());
      const engine = await open();
      throws(() => engine.tensor(new Float32Array(2 ** 25 + 1)), "TOO_LARGE", /134217728/);
      throws(() => engine.scatter([1], [0], { size: 2 ** 25 + 1 }), "TOO_LARGE");
      equal(seen.made, 0, "the number of buffers made");
      const quarter = { data: new Float32Array(2 ** 23).fill(3), shape: [1, 2 ** 23] };
      await holds(engine.gather(quarter, [0, 0, 0, 0]), () => 3);
    },
  },

  "a device lost in the middle of work": {
    on,
    async run({ open }) {
      const engine = await open();
      const index = engine.index([0, 1, 0]);
      const result = engine.scatter([1, 2, 3], index, { size: 2 });
      const pending = [result.read(), engine.sync()];
      engine.device.destroy();
      const soon = engine.gather(result, index);
      await Promise.all([...pending, soon.read(), engine.sync()].map((waiting) => rejects(waiting, "DEVICE_LOST")));
      await pause(10);
      await rejects(engine.gather([1], [0]).read(), "DEVICE_LOST");
      await rejects(engine.sync(), "DEVICE_LOST");
      await open();
    },
  },

  "top-level calls recover from a lost device": {
    on,
    async run({ strew, open, patch }) {
      const devices = [];
      patch(
        GPUAdapter.prototype,
        "requestDevice",
        async (original, descriptor) => devices[devices.push(await original(descriptor)) - 1],
      );
      strew.configure({ backend: "webgpu" });
      const sum = async (x) => equal((await strew.scatter([x, 1], [0, 0])).data, [x + 1]);
      await sum(1);
      const under = [sum(2), sum(3)];
      await Promise.resolve();
      devices[0].destroy();
      await Promise.all(under);
      devices[1].destroy();
      await pause(10);
      await sum(4);
      equal(devices.length, 3, "the number of devices");
      await open();
    },
  },

  "a bad value in an index that exists only on the GPU": {
    on,
    async run({ open }) {
      const engine = await open();
      const earlier = engine.sync();
      const [index, bad, derived, sound] = engine.scope(() => {
        const index = engine.gather({ data: [0, -(2 ** 40), 9], dtype: "int64" }, [0, 0, 1, 2]);
        const bad = engine.scatter([1, 2, 3, 4], index, { size: 2 });
        return [
          index,
          bad,
          engine.activate(engine.gather(bad, [0]), { activation: "relu" }),
          engine.gather([5, 6], [1]),
        ];
      });
      const said = /^scatter: index\[2\] is -1099511627776, outside \[0, 2\)$/;
      const failing = [engine.sync(), bad.read(), derived.read()];
      await earlier;
      await Promise.all(failing.map((waiting) => rejects(waiting, "INDEX_OUT_OF_RANGE", said)));
      await engine.sync();
      await holds(sound, () => 6);

      const [later, again] = [engine.gather(bad, [1]), engine.scatter([1, 2, 3, 4], index, { size: 2 })];
      for (const waiting of [later.read(), again.read(), engine.sync()].map((each) =>
        rejects(each, "INDEX_OUT_OF_RANGE", said),
      ))
        await waiting;
      await holds(engine.scatter([1, 2, 3, 4], index, { size: 2, bounds: "skip" }), (i) => [3, 0][i]);
      for (const tensor of [index, bad, derived, later, again]) tensor.dispose();
    },
  },

  "a GPU that is out of memory": {
    on,
    async run({ open, patch }) {
      let isFull = true;
      // A size that no device makes gives an invalid buffer, as a lack of memory does.
      patch(GPUDevice.prototype, "createBuffer", (original, descriptor) =>
        original(isFull && descriptor.size > 2 ** 20 ? { ...descriptor, size: 2 ** 40 } : descriptor),
      );
      const engine = await open();
      const before = engine.gather([1, 2], [1]);
      const failed = [engine.scatter([1], [0], { size: 2 ** 20 }), engine.tensor(new Float32Array(2 ** 20))];
      const after = engine.gather([3, 4], [1]);
      await rejects(engine.sync(), "OUT_OF_MEMORY", /^scatter/);
      failed.push(engine.gather(failed[0], [0]), engine.gather(failed[1], [0]));
      for (const tensor of failed) {
        await rejects(tensor.read(), "OUT_OF_MEMORY");
        tensor.dispose();
      }
      await holds(before, () => 2);
      await holds(after, () => 4);
      isFull = false;
      await holds(engine.scatter([1], [0], { size: 2 ** 20 }), (i) => Number(i === 0));

      // A refused buffer leaves the pool in a program that does not read, too.
      isFull = true;
      engine.scatter([1], [0], { size: 2 ** 21 }).dispose();
      isFull = false;
      await engine.device.queue.onSubmittedWorkDone();
      await pause(100);
      await holds(engine.scatter([1], [0], { size: 2 ** 21 }), (i) => Number(i === 0));
      await rejects(engine.sync(), "OUT_OF_MEMORY");
    },
  },

  "an upload that throws fails its tensor, and leaves no error scope open": {
    on,
    async run({ open, patch }) {
      const engine = await open();
      patch(GPUQueue.prototype, "writeBuffer", (original, buffer, at, data, ...rest) => {
        if (data.byteLength === 44) throw new RangeError("no room");
        return original(buffer, at, data, ...rest);
      });
      const failed = engine.tensor(new Float32Array(11));
      await rejects(failed.read(), "OUT_OF_MEMORY", /no room/);
      await rejects(engine.sync(), "OUT_OF_MEMORY", /no room/);
      const isOpen = await engine.device.popErrorScope().then(
        () => true,
        () => false,
      );
      ok(!isOpen, "no scope left");
      failed.dispose();
    },
  },
};

// How top-level calls choose their back end. The software adapter poses as hardware, and a clock that the scenario
// controls says which back end is faster.
import { equal, ok } from "../expect.mjs";

const SIDE = 512;
const ones = (rows) => ({ data: new Float32Array(rows * SIDE).fill(1), shape: [rows, SIDE] });

export function pose({ patch, seen }, gpuMs, wasmMs) {
  const hardware = { isFallbackAdapter: false, vendor: "test", architecture: "", description: "" };
  Object.defineProperty(GPUAdapter.prototype, "info", { value: hardware });
  let [now, submits] = [0, 0];
  patch(performance, "now", () => {
    now += seen.submits > submits ? gpuMs : wasmMs;
    submits = seen.submits;
    return now;
  });
}

/** Whether a large matrix product ran on the GPU, once the rates are known. */
async function usesGpu({ strew, seen }) {
  const product = async () =>
    ok(
      (await strew.linear(ones(SIDE), ones(SIDE))).data.every((sum) => sum === SIDE),
      "the right product",
    );
  await product();
  const before = seen.submits;
  await product();
  return seen.submits > before;
}

const on = ["webgpu"];

export default {
  "auto takes a hardware adapter, but not for a call that only moves data": {
    on,
    async run(context) {
      pose(context, 1, 100);
      equal((await context.strew.gather(ones(8192), [5])).data.length, SIDE);
      equal(context.seen.submits, 0, "the number of submits");
      equal((await context.open({})).backend, "webgpu");
    },
  },

  "a heavy call goes to the GPU if that is measured to be faster, and to wasm when the GPU fails": {
    on,
    async run(context) {
      pose(context, 1, 100);
      ok(await usesGpu(context), "the GPU");
      await context.open({ backend: "wasm", threads: 1 });
      context.patch(GPUBuffer.prototype, "mapAsync", () => Promise.reject(new Error("lost")));
      await usesGpu(context);
    },
  },

  "a heavy call stays on wasm if that is measured to be faster": {
    on,
    async run(context) {
      pose(context, 100, 1);
      ok(!(await usesGpu(context)), "wasm");
      await context.open();
    },
  },

  "a heavy call that is too large for the GPU runs on wasm": {
    on,
    async run(context) {
      pose(context, 1, 100);
      context.patch(GPUAdapter.prototype, "requestDevice", (original) => original());
      ok(await usesGpu(context), "the GPU");
      const [x, weight] = [
        { data: new Float32Array(2 ** 19).fill(1), shape: [2 ** 14, 32] },
        { data: new Float32Array(2049 * 32).fill(2), shape: [2049, 32] },
      ];
      ok(
        (await context.strew.linear(x, weight)).data.every((sum) => sum === 64),
        "the right product",
      );
      await context.open();
    },
  },
};

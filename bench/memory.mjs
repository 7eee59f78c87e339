// The peak memory of one workload on strew, watched from outside: the size of wasm memory, or the bytes of live GPU buffers.
import { withPage } from "../tests/support/browser.mjs";

/** Runs in the page, before strew loads. */
export function watchMemory() {
  const memories = [],
    live = new Map();
  let gpuPeak = 0;
  for (const name of ["instantiate", "instantiateStreaming"]) {
    const original = WebAssembly[name];
    WebAssembly[name] = async (...args) => {
      const made = await original(...args);
      memories.push(
        ...Object.values((made.instance ?? made).exports).filter((item) => item instanceof WebAssembly.Memory),
      );
      return made;
    };
  }
  const { createBuffer } = GPUDevice.prototype,
    { destroy } = GPUBuffer.prototype;
  GPUDevice.prototype.createBuffer = function (descriptor) {
    const buffer = createBuffer.call(this, descriptor);
    live.set(buffer, buffer.size);
    gpuPeak = Math.max(
      gpuPeak,
      [...live.values()].reduce((sum, size) => sum + size),
    );
    return buffer;
  };
  GPUBuffer.prototype.destroy = function () {
    live.delete(this);
    destroy.call(this);
  };
  globalThis.peaks = () => ({ wasm: memories.reduce((sum, { buffer }) => sum + buffer.byteLength, 0), gpu: gpuPeak });
}

async function inPage([peer, spec]) {
  const bench = await import("/bench/page.mjs");
  await bench.init(peer);
  bench.load(spec);
  await bench.prepare();
  const firstMs = await bench.time(0),
    { wasm, gpu } = peaks();
  const error = await bench.verify();
  return error ? { error } : { firstMs, peakBytes: peer === "strew-webgpu" ? gpu : wasm };
}

export async function measureMemory({ ours: peer, ...spec }) {
  const outcome = await withPage({ init: watchMemory }, (page) => page.evaluate(inPage, [peer, spec])).catch(
    (error) => ({ error: error.message.split("\n")[0] }),
  );
  return { ...spec, peer, ...outcome };
}

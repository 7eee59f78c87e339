// Runs one scenario in a page, watching strew from outside. Afterwards the engine must work, and nothing may be left.
import { equal, holds, ok, pause } from "./expect.mjs";

/** Has `replacement(original, ...args)` stand in for a method. */
function patch(target, name, replacement) {
  const original = target[name];
  target[name] = function (...args) {
    return replacement.call(this, original.bind(this), ...args);
  };
}

function watch() {
  const seen = { buffers: new Set(), made: 0, pipelines: 0, submits: 0, uncaptured: [], memories: [] };
  seen.gpuBytes = () => [...seen.buffers].reduce((sum, { size }) => sum + size, 0);
  seen.wasmBytes = () => seen.memories.reduce((sum, { buffer }) => sum + buffer.byteLength, 0);
  const after = (target, name, note) =>
    patch(target, name, function (original, ...args) {
      const result = original(...args);
      note(result, this);
      return result;
    });
  after(GPUDevice.prototype, "createBuffer", (buffer, device) => {
    seen.buffers.add(buffer);
    seen.made++;
    device.onuncapturederror = ({ error }) => seen.uncaptured.push(error.message);
  });
  after(GPUBuffer.prototype, "destroy", (_, buffer) => seen.buffers.delete(buffer));
  after(GPUDevice.prototype, "createComputePipeline", () => seen.pipelines++);
  after(GPUQueue.prototype, "submit", () => seen.submits++);
  after(WebAssembly, "instantiate", (made) =>
    made.then(
      ({ exports }) => seen.memories.push(exports.memory),
      () => {},
    ),
  );
  return seen;
}

export async function runScenario(file, name, backend, threads) {
  const seen = watch();
  const strew = await import("/dist/index.js");
  const scenario = (await import(`./scenarios/${file}.mjs`)).default[name];
  const engines = [];
  async function open(options = { backend, threads }) {
    const engine = await strew.createEngine(options);
    if (options.backend === backend) equal([engine.backend, engine.threads], [backend, threads]);
    engines.push(engine);
    return engine;
  }

  await scenario.run({ strew, backend, open, patch, seen });

  const engine = engines.at(-1);
  await holds(engine.scatter([1, 2, 3], [1, 0, 1]), (i) => [2, 4][i]);
  await engine.sync();
  const { tensors, bytes } = engine.memory();
  equal([tensors, bytes], [0, 0], "the tensors and bytes left");
  if (engine.backend === "webgpu") ok(seen.submits > 0, "work on the GPU");
  strew.configure({});
  for (const each of engines) each.dispose();
  await pause(50);
  equal(seen.buffers.size, 0, "the number of GPU buffers not destroyed");
  equal(seen.uncaptured, [], "the uncaptured errors");
}

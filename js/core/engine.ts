// Engines, as users hold them.

import { DISPOSE } from "../shared/dispose.js";
import { traced } from "../shared/trace.js";
import { StandIn } from "./device.js";
import { StrewError } from "./error.js";
import { ENGINE_METHODS } from "./generated/names.js";
import { isHandle, keeperOf, slotOf } from "./handles.js";
import { INSIDE } from "./inside.js";
import { type GpuCore, loadCpuRuntime, loadGpuRuntime } from "./load.js";
import { Owner } from "./owner.js";
import { readSettings, type Settings } from "./settings.js";
import type { Engine, EngineOptions } from "./types/index.js";
import { NO_WORKER } from "./workers.js";

export interface Opened {
  owner: Owner;
  threads: number;
  fallbackReason: string | null;
  threadsReason: string | null;
}

/** The device comes first, so that a page that has none does not download the WebGPU build. */
async function openOnGpu(settings: Settings): Promise<Owner> {
  const gpu = await StandIn.open(settings);
  try {
    const runtime = await loadGpuRuntime(settings);
    return new Owner(runtime, await gpu.offerTo<GpuCore>(runtime.Core.on_gpu), gpu);
  } catch (error) {
    gpu.close();
    throw error;
  }
}

/** Makes the two sides of an engine, on the back end that the settings lead to. */
export async function open(settings: Settings): Promise<Opened> {
  const { backend } = settings;
  // Goes on with an empty stack: an overflow while loading would be remembered as a fault of the platform.
  await undefined;
  let fallbackReason: string | null = null;
  if (backend !== "wasm") {
    try {
      return { owner: await openOnGpu(settings), threads: 1, fallbackReason, threadsReason: null };
    } catch (reason) {
      fallbackReason = reason instanceof StrewError ? reason.message : String(reason);
      if (backend === "webgpu") throw new StrewError("BACKEND_UNAVAILABLE", `WebGPU is unavailable: ${fallbackReason}`);
    }
  }
  const runtime = await loadCpuRuntime(settings);
  const threads = 1 + ((await runtime.workers?.atLeast(settings.threads - 1)) ?? 0);
  return {
    owner: new Owner(runtime, runtime.Core.on_wasm(threads, backend === "wasm")),
    threads,
    fallbackReason,
    threadsReason: threads === 1 && settings.threads > 1 ? (runtime.threadsReason ?? NO_WORKER) : null,
  };
}

export async function createEngine(options?: EngineOptions): Promise<Engine> {
  const settings = readSettings("createEngine", options);
  const { owner, threads, fallbackReason, threadsReason } = await traced(() => open(settings));
  owner.core.set_fuse(settings.fuse);
  const device = owner.gpu?.device ?? null;
  const dispose = (): void => owner.close();
  const engine: Record<string | symbol, unknown> = {
    backend: device ? "webgpu" : "wasm",
    threads,
    fallbackReason,
    threadsReason,
    device,
    fromBuffer: (buffer: unknown, description: unknown): unknown =>
      owner.enterGpu("fromBuffer", (core) => core.copy_from(owner, buffer, description)),
    scope: <T>(body: () => T): T => owner.scope(body),
    explain: <T>(body: () => T): unknown => owner.explain(body),
    keep(handle: unknown): unknown {
      owner.use("keep");
      if (typeof handle !== "object" || handle === null || !isHandle(handle) || keeperOf(handle) !== owner) {
        throw new StrewError("BAD_ARGUMENT", "keep: handle must be a Tensor or a Graph of this engine");
      }
      if (slotOf(handle) < 0) throw new StrewError("DISPOSED", "keep: handle is disposed");
      owner.lifetimes.keep(handle);
      return handle;
    },
    sync: (): Promise<void> => owner.sync(),
    memory: (): unknown => owner.memory(),
    dispose,
    [DISPOSE]: dispose,
    [INSIDE]: owner,
  };
  for (const op of ENGINE_METHODS) {
    engine[op] = (a: unknown, b: unknown, c: unknown, d: unknown): unknown => owner.call(op, a, b, c, d);
  }
  engine.neighborGraph = (points: unknown, options: unknown): unknown =>
    traced(() => owner.callAndWait("neighborGraph", points, options));
  return engine as unknown as Engine;
}

// Finds, compiles and starts the .wasm files. Each is loaded when an engine first needs it. One holds the WebGPU back
// end. Two hold the CPU's, and once the threaded one has loaded it serves in place of the plain one.
import * as plain from "../../build/plain/strew.js";
import type * as webgpu from "../../build/webgpu/strew.js";
import { StrewError } from "./error.js";
import { builtin, placeOf } from "./host.js";
import type { Settings } from "./settings.js";
import { type Guard, guard } from "./stack.js";
import { dismissFirstWorker, refusalOfWorkers, Workers } from "./workers.js";

export type CpuCore = plain.Core;
export type GpuCore = webgpu.Core;

export interface Runtime<Core = unknown> {
  Core: Core;
  /** The numbers of the calls, by name. */
  ops: Map<string, number>;
  guard: Guard;
}

export interface CpuRuntime extends Runtime<typeof plain.Core> {
  /** Present in the threaded build. */
  workers?: Workers;
  /** Why this is the plain build, where the threaded one was tried. */
  threadsReason?: string | undefined;
}

async function compile(name: string, beside: () => URL, { locateFile }: Settings): Promise<WebAssembly.Module> {
  let place: string | URL = name;
  try {
    place = locateFile?.(name) ?? placeOf(name, beside());
    const files = builtin("fs/promises");
    if (files && !/^(https?|data|blob):/.test(`${place}`)) {
      return await WebAssembly.compile(
        await files.readFile(`${place}`.startsWith("file:") ? new URL(`${place}`) : `${place}`),
      );
    }
    const response = await fetch(`${place}`);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const isWasm = response.headers.get("content-type") === "application/wasm";
    return await (isWasm ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer()));
  } catch (cause) {
    const advice = "If the file is elsewhere, say where with the locateFile option.";
    throw new StrewError("BACKEND_UNAVAILABLE", `strew could not load ${String(place)} (${String(cause)}). ${advice}`, {
      cause,
    });
  }
}

type Bindings<Core> = Pick<typeof plain, "calls" | "take_panic"> & { Core: Core };

const runtimeOf = <Core>({ Core, calls, take_panic }: Bindings<Core>, instance: object): Runtime<Core> => ({
  Core,
  guard: guard(instance, take_panic),
  ops: new Map(calls().map(({ name }: { name: string }, number: number) => [name, number])),
});

/** The glue of one build may link with the module of another, and fail only later. */
function expectExport(file: string, module: WebAssembly.Module, wanted: string): void {
  if (WebAssembly.Module.exports(module).some(({ name }) => name === wanted)) return;
  throw new StrewError("BACKEND_UNAVAILABLE", `${file} is some other module; check locateFile`);
}

const notStarted =
  (name: string) =>
  (cause: unknown): never => {
    throw new StrewError("BACKEND_UNAVAILABLE", `${name} did not start (${String(cause)}); check locateFile`, {
      cause,
    });
  };

async function loadPlain(settings: Settings): Promise<CpuRuntime> {
  const module = await compile("strew.wasm", () => new URL("./strew.wasm", import.meta.url), settings);
  return runtimeOf(plain, await plain.default({ module_or_path: module }).catch(notStarted("strew.wasm")));
}

async function loadWebgpu(settings: Settings): Promise<Runtime<typeof webgpu.Core>> {
  const [bindings, module] = await Promise.all([
    import("./webgpu.js"),
    compile("strew-webgpu.wasm", () => new URL("./strew-webgpu.wasm", import.meta.url), settings),
  ]);
  expectExport("strew-webgpu.wasm", module, "core_on_gpu");
  return runtimeOf(bindings, await bindings.init({ module_or_path: module }).catch(notStarted("strew-webgpu.wasm")));
}

/** Resolves to the reason if this place can never have threads. Rejects if only the file is at fault. */
async function loadThreaded(settings: Settings): Promise<CpuRuntime | string> {
  const refusal = await refusalOfWorkers();
  if (refusal) return refusal;
  const [bindings, module] = await Promise.all([
    import("./threads.js"),
    compile("strew-threads.wasm", () => new URL("./strew-threads.wasm", import.meta.url), settings),
  ]);
  expectExport("strew-threads.wasm", module, "strew_work");
  try {
    const instance = await bindings.init({ module_or_path: module });
    return { ...runtimeOf(bindings, instance), workers: new Workers(module, instance.memory, bindings.enlist_worker) };
  } catch (cause) {
    if (cause instanceof WebAssembly.LinkError) throw cause;
    dismissFirstWorker();
    return `shared memory was refused (${String(cause)})`;
  }
}

// A file that failed to load is tried again by the next caller, whose `locateFile` may be better.
let plainRuntime: Promise<CpuRuntime> | undefined;
let threadedRuntime: Promise<CpuRuntime | string> | undefined;
let gpuRuntime: Promise<Runtime<typeof webgpu.Core>> | undefined;

export async function loadCpuRuntime(settings: Settings): Promise<CpuRuntime> {
  if (settings.threads > 1) {
    threadedRuntime = threadedRuntime?.catch(() => loadThreaded(settings)) ?? loadThreaded(settings);
  }
  const threaded = await threadedRuntime?.catch(
    (error: Error) => `the threaded build did not load: ${error?.message ?? String(error)}`,
  );
  if (typeof threaded === "object") return threaded;
  plainRuntime = plainRuntime?.catch(() => loadPlain(settings)) ?? loadPlain(settings);
  return { ...(await plainRuntime), threadsReason: threaded };
}

export function loadGpuRuntime(settings: Settings): Promise<Runtime<typeof webgpu.Core>> {
  gpuRuntime = gpuRuntime?.catch(() => loadWebgpu(settings)) ?? loadWebgpu(settings);
  return gpuRuntime;
}

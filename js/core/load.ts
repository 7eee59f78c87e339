// Finds, compiles and starts the .wasm files. Each is loaded at most once, and the threaded one serves in place of the
// plain one from then on, so a page downloads one of them.
import * as plain from "../../build/plain/strew.js";
import { StrewError } from "./error.js";
import { builtin, placeOf } from "./host.js";
import type { Settings } from "./settings.js";
import { type Guard, guard } from "./stack.js";
import { dismissFirstWorker, refusalOfWorkers, Workers } from "./workers.js";

export type Core = plain.Core;

export interface Runtime {
  Core: typeof plain.Core;
  /** The numbers of the calls, by name. */
  ops: Map<string, number>;
  guard: Guard;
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

type Bindings = Pick<typeof plain, "Core" | "calls" | "take_panic">;

const runtimeOf = ({ Core, calls, take_panic }: Bindings, instance: object): Runtime => ({
  Core,
  guard: guard(instance, take_panic),
  ops: new Map(calls().map(({ name }: { name: string }, number: number) => [name, number])),
});

async function loadPlain(settings: Settings): Promise<Runtime> {
  const module = await compile("strew.wasm", () => new URL("./strew.wasm", import.meta.url), settings);
  const instance = await plain.default({ module_or_path: module }).catch((cause: unknown) => {
    throw new StrewError("BACKEND_UNAVAILABLE", `strew.wasm did not start (${String(cause)}); check locateFile`, {
      cause,
    });
  });
  return runtimeOf(plain, instance);
}

/** Resolves to the reason if this place can never have threads. Rejects if only the file is at fault. */
async function loadThreaded(settings: Settings): Promise<Runtime | string> {
  const refusal = await refusalOfWorkers();
  if (refusal) return refusal;
  const [bindings, module] = await Promise.all([
    import("./threads.js"),
    compile("strew-threads.wasm", () => new URL("./strew-threads.wasm", import.meta.url), settings),
  ]);
  if (!WebAssembly.Module.exports(module).some(({ name }) => name === "strew_work")) {
    throw new Error("strew-threads.wasm is some other module; check locateFile");
  }
  try {
    const instance = await bindings.init({ module_or_path: module });
    return { ...runtimeOf(bindings, instance), workers: new Workers(module, instance.memory, bindings.enlist_worker) };
  } catch (cause) {
    if (cause instanceof WebAssembly.LinkError) throw cause;
    dismissFirstWorker();
    return `shared memory was refused (${String(cause)})`;
  }
}

let plainRuntime: Promise<Runtime> | undefined;
let threadedRuntime: Promise<Runtime | string> | undefined;

/** A file that failed to load is tried again by the next caller, whose `locateFile` may be better. */
export async function loadRuntime(settings: Settings): Promise<Runtime> {
  // Goes on with an empty stack: an overflow while loading would be remembered as a fault of the platform.
  await undefined;
  if (settings.threads > 1 && settings.backend !== "webgpu") {
    threadedRuntime = threadedRuntime?.catch(() => loadThreaded(settings)) ?? loadThreaded(settings);
  }
  const threaded = await threadedRuntime?.catch(
    (error: Error) => `the threaded build did not load: ${error?.message ?? String(error)}`,
  );
  if (typeof threaded === "object") return threaded;
  plainRuntime = plainRuntime?.catch(() => loadPlain(settings)) ?? loadPlain(settings);
  return { ...(await plainRuntime), threadsReason: threaded };
}

// A worker that runs one of rayon's threads. It posts true when it has loaded, and again when its thread begins.
import { builtin } from "./host.js";
import type { Assignment } from "./workers.js";

const port = builtin("worker_threads")?.parentPort;
const say = (isWell: boolean): void => (port ?? globalThis).postMessage(isWell);

async function work({ module, memory, ticket }: Assignment): Promise<void> {
  try {
    // Kernels call no JavaScript. The one question that a thread asks, whether this is a page, is answered no by 0.
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
      imports[from] ??= {};
      imports[from][name] = kind === "memory" ? memory : () => 0;
    }
    const { exports } = await WebAssembly.instantiate(module, imports);
    (exports.__wbindgen_start as () => void)();
    say(true);
    (exports.strew_work as (ticket: number) => void)(ticket);
  } catch {
    say(false);
  }
  if (!port) globalThis.close();
}

if (port) port.once("message", work);
else globalThis.onmessage = ({ data }) => work(data);
say(true);

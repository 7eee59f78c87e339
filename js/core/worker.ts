// One worker of the pool in src/cpu/pool.rs. It posts true when this script has loaded. It is then sent an assignment,
// and posts whether it could start.
import { builtin } from "./host.js";
import type { Assignment } from "./workers.js";

const port = builtin("worker_threads")?.parentPort;
const say = (isWell: boolean): void => (port ?? globalThis).postMessage(isWell);

async function work({ module, memory, state }: Assignment): Promise<void> {
  try {
    // The module imports JavaScript functions, but kernels never call them. So any function will do for each.
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
      imports[from] ??= {};
      imports[from][name] = kind === "memory" ? memory : () => 0;
    }
    const { exports } = await WebAssembly.instantiate(module, imports);
    (exports.__stack_pointer as WebAssembly.Global).value = state.byteOffset;
    say(true);
    (exports.strew_work as (worker: number) => void)(state.byteOffset);
  } catch {
    // A caller that waits for this worker is spinning, and cannot receive a message. It watches this word.
    Atomics.store(state, 0, 0);
    say(false);
  }
  if (!port) globalThis.close();
}

if (port) port.once("message", work);
else globalThis.onmessage = ({ data }) => work(data);
say(true);

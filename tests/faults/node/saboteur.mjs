// A worker that runs strew's worker script on a changed module, in which every addition of vectors first calls a hook.
// So `workerData.fate` strikes in the middle of a kernel.
import { readFileSync } from "node:fs";
import { workerData } from "node:worker_threads";

const { script, fate, flags } = workerData;
const [STRUCK, RELEASED] = [0, 1];
/** An import with no parameters and no result, which a worker has no other use for. */
const HOOK = "__wbindgen_init_externref_table";
const [CODE_SECTION, CALL, F32X4_ADD] = [10, 0x10, "\xfd\xe4\x01"];

const leb128 = (n) => (n < 128 ? String.fromCharCode(n) : String.fromCharCode(128 + (n % 128)) + leb128(n >> 7));
const sized = (text) => leb128(text.length) + text;

/** Reads a module that is held as a string of bytes. */
class Reader {
  constructor(text) {
    this.rest = text;
  }

  take(count) {
    const taken = this.rest.slice(0, count);
    this.rest = this.rest.slice(count);
    return taken;
  }

  number() {
    const byte = this.take(1).charCodeAt(0);
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }
}

function withHook(bytes, hookNumber) {
  const module = new Reader(bytes.toString("latin1"));
  let changed = module.take(8);
  while (module.rest) {
    const id = module.number();
    let section = module.take(module.number());
    if (id === CODE_SECTION) {
      const code = new Reader(section);
      section = leb128(code.number());
      const hooked = String.fromCharCode(CALL) + leb128(hookNumber) + F32X4_ADD;
      while (code.rest) section += sized(code.take(code.number()).replaceAll(F32X4_ADD, () => hooked));
    }
    changed += leb128(id) + sized(section);
  }
  return Buffer.from(changed, "latin1");
}

const FATES = {
  trap() {
    throw new WebAssembly.RuntimeError("memory access out of bounds");
  },
  // No `catch` or `finally` runs.
  kill: () => process.exit(),
  stall: () => Atomics.wait(flags, RELEASED, 0),
  dawdle: () => Atomics.wait(flags, RELEASED, 0, 7000),
};

let calls = 0;
function hook() {
  if (++calls !== 1000) return;
  Atomics.store(flags, STRUCK, 1);
  FATES[fate]();
}

const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (module, imports) => {
  const functions = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function");
  const number = functions.findIndex(({ name }) => name === HOOK);
  imports[functions[number].module][HOOK] = hook;
  const bytes = withHook(readFileSync(new URL("strew-threads.wasm", script)), number);
  return (await instantiate(bytes, imports)).instance;
};
await import(script);

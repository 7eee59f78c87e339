// Faults of threads and of wasm memory. Each scenario changes globals, so it gets a Node process of its own.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

for (const file of ["workers", "loading", "memory", "panics"]) {
  for (const name of Object.keys((await import(`./node/${file}.mjs`)).default)) {
    const args = [join(import.meta.dirname, "node", "main.mjs"), file, name];
    test(name, () => promisify(execFile)(process.execPath, args, { timeout: 120_000, killSignal: "SIGKILL" }));
  }
}

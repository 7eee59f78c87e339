// The whole build. dist/ changes only once every file is ready, and each file is replaced in one step.
import { mkdir, rename, writeFile } from "node:fs/promises";
import { lock } from "proper-lockfile";
import { inRoot } from "../lib/paths.mjs";
import { say } from "../lib/process.mjs";
import { ensureRust, ensureWasmBindgen } from "../tools/rust.mjs";
import { buildDeclarations } from "./declarations.mjs";
import { bundle } from "./javascript.mjs";
import { generateNames } from "./names.mjs";
import { buildWasm, PLAIN, THREADS } from "./wasm.mjs";

async function takeLock() {
  const options = { lockfilePath: inRoot("build", "lock"), stale: 60_000 };
  return lock(inRoot("build"), options).catch(() => {
    say("waiting for another build to finish");
    return lock(inRoot("build"), { ...options, retries: { forever: true, minTimeout: 500, maxTimeout: 500 } });
  });
}

/** As Promise.all, but nothing is left running when it rejects. */
async function finishAll(jobs) {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}

export async function build({ plainOnly = false } = {}) {
  for (const folder of ["build", "dist"]) await mkdir(inRoot(folder), { recursive: true });
  const release = await takeLock();
  try {
    await ensureRust();
    await ensureWasmBindgen();
    const wasm = await finishAll((plainOnly ? [PLAIN] : [PLAIN, THREADS]).map(buildWasm));
    await generateNames(Object.fromEntries(wasm)[PLAIN.file]);
    const scripts = await finishAll([
      bundle("core/index.ts", "index.js"),
      bundle("nn/index.ts", "nn.js"),
      bundle("train/index.ts", "train.js"),
      ...(plainOnly ? [] : [bundle("core/threads.ts", "threads.js"), bundle("core/worker.ts", "worker.js")]),
    ]);
    const files = [...wasm, ...scripts, ...(await buildDeclarations())];
    for (const [name, contents] of files) {
      await writeFile(inRoot("build", "staged"), contents);
      await rename(inRoot("build", "staged"), inRoot("dist", name));
    }
    say(`wrote ${files.map(([name]) => name).join(", ")} to dist/`);
  } finally {
    await release();
  }
}

// The whole build. dist/ changes only once every file is ready, and each file is replaced in one step.
import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { lock } from "proper-lockfile";
import { inRoot } from "../lib/paths.mjs";
import { Failure, say } from "../lib/process.mjs";
import { ensureRust, ensureWasmBindgen } from "../tools/rust.mjs";
import { buildDeclarations } from "./declarations.mjs";
import { bundle, protobufNotice } from "./javascript.mjs";
import { generateNames } from "./names.mjs";
import { buildWasm, VARIANTS } from "./wasm.mjs";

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

/** The variants with these names, or with none all of them. index.js holds the plain one's glue, so that must exist. */
function variantsOf(names) {
  const known = VARIANTS.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Failure(`there is no variant "${unknown}". There are: ${known.join(", ")}`);
  const needed =
    existsSync(inRoot("dist", "strew.wasm")) && existsSync(inRoot("build", "plain", "stamp")) ? [] : ["plain"];
  return VARIANTS.filter(({ name }) => names.length === 0 || [...names, ...needed].includes(name));
}

export async function build(names = []) {
  const variants = variantsOf(names);
  for (const folder of ["build", "dist"]) await mkdir(inRoot(folder), { recursive: true });
  const release = await takeLock();
  try {
    await ensureRust();
    await ensureWasmBindgen();
    const wasm = await finishAll(variants.map(buildWasm));
    await generateNames(variants[0].name, wasm[0][1]);
    const scripts = await finishAll([
      bundle("core/index.ts", "index.js"),
      bundle("nn/index.ts", "nn.js"),
      bundle("train/index.ts", "train.js"),
      bundle("onnx/index.ts", "onnx.js"),
      protobufNotice(),
      ...variants.flatMap(({ scripts }) => scripts).map((name) => bundle(`core/${name}.ts`, `${name}.js`)),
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

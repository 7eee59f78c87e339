// FUZZ_RUNS and FUZZ_SEED make a longer or another round.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import * as strew from "strew";
import { withPage } from "../support/browser.mjs";
import { fuzz } from "./fuzz.mjs";

const RUNS = Number(process.env.FUZZ_RUNS ?? 20_000);
const SEED = Number(process.env.FUZZ_SEED ?? 1);

function check({ answered, refused, ...rest }, backend, runs) {
  assert.deepEqual(rest, { backend, tensors: 0, bytes: 0 });
  assert.ok(answered > runs / 5 && refused > runs / 5, `${answered} calls were answered and ${refused} refused`);
}

test("any arguments give the model's answer or a StrewError, on wasm", async () => {
  check(await fuzz(strew, "wasm", RUNS, SEED), "wasm", RUNS);
});

test("any arguments give the model's answer or a StrewError, on WebGPU", async () => {
  const entry = fileURLToPath(new URL("fuzz.mjs", import.meta.url));
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, globalName: "fuzzing", write: false });
  const report = await withPage({}, async (page) => {
    await page.addScriptTag({ content: outputFiles[0].text });
    return page.evaluate(
      async (args) => fuzzing.fuzz(await import("/dist/index.js"), "webgpu", ...args),
      [RUNS / 10, SEED],
    );
  });
  check(report, "webgpu", RUNS / 10);
});

// Deno compiles shaders as the Rust tests do, and those run every case. So a sample is enough to try its web API.
import { runDeno } from "../support/deno.mjs";
import { CASE_FILES, CASES, testModes } from "./suite.mjs";

const STEP = 7;

async function run(options) {
  const args = [JSON.stringify(options), String(STEP), ...CASE_FILES];
  return JSON.parse((await runDeno("tests/conformance/deno-main.mjs", args)).stdout);
}

testModes("Deno", { backend: "webgpu" }, ["engine"], run, Math.ceil(CASES.length / STEP));

// Runs a script under Deno, whose WebGPU is a second implementation: wgpu and naga, as in Firefox.
import { tmpdir } from "node:os";
import { run } from "../../scripts/lib/process.mjs";
import { ensureDeno } from "../../scripts/tools/conda.mjs";
import { ensureVulkan } from "../../scripts/tools/system.mjs";

/** Resolves as `run` does. With no GPU, the adapter is Mesa's lavapipe. */
export async function runDeno(file, args = [], options = {}) {
  await ensureVulkan();
  const flags = ["--unstable-webgpu", "--allow-read", "--no-lock", "--quiet"];
  // Mesa complains if it has no runtime folder.
  const env = { DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1", XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? tmpdir() };
  return run(await ensureDeno(), ["run", ...flags, file, ...args], { show: null, env, ...options });
}

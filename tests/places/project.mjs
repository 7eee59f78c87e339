// A user's project, outside the checkout, with strew installed in it and the programs of app/ beside it.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { npm, run } from "../../scripts/lib/process.mjs";

/** A folder that is removed after the tests. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "strew-")));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Resolves to the path of a tarball of dist/ as it stands. */
export async function pack() {
  const folder = scratchFolder();
  const { stdout } = await run(...npm("pack", "--ignore-scripts", "--pack-destination", folder), { show: null });
  return join(folder, stdout.trim().split("\n").at(-1));
}

/** Resolves to the project's folder. `strew` is where to install it from; `tools` are more packages. */
export async function makeProject({ strew, tools = [] } = {}) {
  const folder = scratchFolder();
  cpSync(new URL("app", import.meta.url), folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "app", private: true, type: "module" }));
  const packages = [strew ?? (await pack()), ...tools];
  await run(...npm("install", "--prefix", folder, "--no-audit", "--no-fund", ...packages), { cwd: folder, show: null });
  return folder;
}

/** Checks what app/probe.js returned. */
export function assertProbed(outcome, { threads, webgpu = false }) {
  const means = { wasm: [0, 0, 5], ...(webgpu && { webgpu: [0, 0, 5] }) };
  assert.deepEqual(outcome, { sums: [4, 2], refusal: "INDEX_OUT_OF_RANGE", means, threads });
}

/** Runs the probe in Node, which must then exit by itself. */
export async function assertRunsInNode(project, file = "print.js") {
  const { output } = await run(process.execPath, [file], {
    cwd: project,
    show: null,
    signal: AbortSignal.timeout(60_000),
  });
  assertProbed(JSON.parse(output), { threads: 2 });
}

/** Checks the probe of a page that is running one. */
export async function assertRunsInPage(page, threads) {
  await page.waitForFunction(() => "outcome" in globalThis);
  assertProbed(await page.evaluate(() => globalThis.outcome), { threads, webgpu: true });
}

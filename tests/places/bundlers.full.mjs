// Vite, webpack and esbuild, with no configuration.
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/paths.mjs";
import { packageBin, run } from "../../scripts/lib/process.mjs";
import { withPage } from "../support/browser.mjs";
import { assertRunsInNode, makeProject } from "./project.mjs";
import { assertRunsAt, assertSiteRuns, withServer } from "./servers.mjs";

const project = await makeProject({ tools: ["vite@8.4.5", "webpack@5.114.2", "webpack-cli@7.3.3", "esbuild@0.28.2"] });
const here = { cwd: project, show: null, env: { NO_COLOR: "1" } };
const vite = (...args) => packageBin("vite", "vite", args, project);

/** PyG's, as examples/export_onnx.py prints it. */
const ENERGY = "1.6072";

const assertNoWarning = (output) => assert.doesNotMatch(output, /warn|externalized|node:|\(!\)/i);

test("Vite's dev server", async () => {
  assertNoWarning(await withServer(vite("--host", "127.0.0.1", "--port", "0"), here, (url) => assertRunsAt(url, 1)));
});

test("Vite's dev server, with the isolation headers", async () => {
  const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
  writeFileSync(join(project, "isolated.js"), `export default ${JSON.stringify({ server: { headers } })}`);
  const server = vite("--host", "127.0.0.1", "--port", "0", "--config", "isolated.js");
  assertNoWarning(await withServer(server, here, (url) => assertRunsAt(url, 2)));
});

test("Vite's build", async () => {
  assertNoWarning((await run(...vite("build", "--outDir", "by-vite"), here)).output);
  await assertSiteRuns(join(project, "by-vite"));
});

test("an exported model runs in Vite's dev server and build, and in Node", async () => {
  copyFileSync(inRoot("examples/potential.onnx"), join(project, "exported/potential.onnx"));
  const check = (outcome, backends) =>
    assert.deepEqual(
      outcome,
      backends.map((backend) => [backend, ENERGY]),
    );
  const inPage = async (page) =>
    check(await page.waitForFunction(() => globalThis.outcome).then((it) => it.jsonValue()), ["wasm", "webgpu"]);
  const visit = (url) => withPage({}, (page) => page.goto(url).then(() => inPage(page)));
  assertNoWarning(await withServer(vite("exported", "--host", "127.0.0.1", "--port", "0"), here, visit));
  assertNoWarning((await run(...vite("build", "exported"), here)).output);
  await withPage({ root: join(project, "exported/dist") }, inPage);
  check(JSON.parse((await run(process.execPath, ["exported/print.js"], here)).stdout), ["wasm"]);
});

test("webpack", async () => {
  const site = join(project, "by-webpack");
  // webpack's advice on the size of assets counts the .wasm files before compression.
  const args = ["./main.js", "--mode", "production", "--output-path", site, "--no-performance"];
  assertNoWarning((await run(...packageBin("webpack", "webpack", args, project), here)).output);
  writeFileSync(join(site, "index.html"), '<!doctype html><script src="main.js"></script>');
  await assertSiteRuns(site);
});

test("esbuild, once the files that it does not follow are copied", async () => {
  const site = join(project, "by-esbuild");
  const { build } = await import(join(project, "node_modules/esbuild/lib/main.js"));
  const options = { absWorkingDir: project, entryPoints: ["main.js", "print.js"], outdir: site };
  assert.deepEqual((await build({ ...options, bundle: true, format: "esm" })).warnings, []);
  for (const name of ["strew.wasm", "strew-threads.wasm", "strew-webgpu.wasm", "worker.js"]) {
    copyFileSync(join(project, "node_modules/strew/dist", name), join(site, name));
  }
  copyFileSync(join(project, "index.html"), join(site, "index.html"));
  await assertSiteRuns(site);
  await assertRunsInNode(site);
});

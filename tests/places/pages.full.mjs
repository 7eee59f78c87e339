// The packed tarball, on pages with no bundler.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serve, withPage } from "../support/browser.mjs";
import { assertProbed, assertRunsInPage, makeProject } from "./project.mjs";

const DIST = "/node_modules/strew/dist/";
const root = await makeProject();
rmSync(join(root, "index.html"));

/** Loads the probe by a module script, and resolves to the paths that were fetched. */
function runScript(options, threads, dist = DIST) {
  writeFileSync(
    join(root, "plain.html"),
    `<!doctype html><script type="module" src="by-url.js?dist=${dist}"></script>`,
  );
  return withPage({ root, ...options }, async (page, { url, requests }) => {
    await page.goto(`${url}plain.html`);
    await assertRunsInPage(page, threads);
    return requests;
  });
}

test("a module script fetches nothing of the threaded build where it cannot be used", async () => {
  const fetched = (await runScript({}, 1)).filter((path) => path.startsWith(DIST));
  assert.deepEqual(
    fetched.sort(),
    ["index.js", "nn.js", "strew-webgpu.wasm", "strew.wasm", "webgpu.js"].map((name) => DIST + name),
  );
});

test("a page fetches only the back end that it uses, and falls back to wasm if WebGPU's file is missing", () =>
  withPage({ root }, async (page, { requests }) => {
    /** Makes an engine in a fresh page. `missing` is the part of a file's name that makes it one that is not there. */
    async function open(options, missing = "none") {
      await page.reload();
      requests.length = 0;
      const outcome = await page.evaluate(
        async ([dist, options, missing]) => {
          const { createEngine } = await import(`${dist}index.js`);
          const adapter = await navigator.gpu.requestAdapter();
          // "auto" takes only an adapter that is not a software one.
          const { limits } = adapter;
          const hardware = { limits, requestDevice: (wanted) => adapter.requestDevice(wanted) };
          const gpu = { requestAdapter: async () => (options.hasAdapter ? hardware : null) };
          const locateFile = (name) => dist + name.replace(missing, "missing");
          const engine = await createEngine({ backend: options.backend, gpu, locateFile }).catch((error) => error);
          return { got: engine.backend ?? engine.code, reason: engine.fallbackReason ?? engine.message };
        },
        [DIST, options, missing],
      );
      const files = requests.filter((path) => path.endsWith(".wasm")).map((path) => path.slice(DIST.length));
      return { ...outcome, summary: [outcome.got, ...files] };
    }
    assert.deepEqual((await open({ hasAdapter: true })).summary, ["webgpu", "strew-webgpu.wasm"]);
    assert.deepEqual((await open({ hasAdapter: false })).summary, ["wasm", "strew.wasm"]);
    const fallen = await open({ hasAdapter: true }, "webgpu");
    assert.deepEqual(fallen.summary, ["wasm", "strew-missing.wasm", "strew.wasm"]);
    const refused = await open({ hasAdapter: true, backend: "webgpu" }, "webgpu");
    assert.deepEqual(refused.summary, ["BACKEND_UNAVAILABLE", "strew-missing.wasm"]);
    for (const { reason } of [fallen, refused]) assert.match(reason, /strew-missing\.wasm.*locateFile/);
  }));

test("each of strew's files is named on one line, in the form that bundlers look for", () => {
  const code = readFileSync(join(root, DIST, "index.js"), "utf8");
  const files = ["strew.wasm", "strew-threads.wasm", "strew-webgpu.wasm"].map(
    (name) => `new URL("./${name}",import.meta.url)`,
  );
  for (const text of [...files, 'new Worker(new URL("./worker.js",import.meta.url),{type:"module"}']) {
    assert.ok(code.includes(text), text);
  }
});

test("a module script on an isolated page has threads", () => runScript({ isolated: true }, 2));

for (const isolated of [false, true]) {
  const where = isolated ? "an isolated page" : "a page";
  const threads = isolated ? 2 : 1;

  test(`${where} loads it from another origin, on one thread`, async (t) => {
    const headers = { "Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin" };
    const cdn = await serve({ root: join(root, DIST), headers });
    t.after(cdn.close);
    await runScript({ isolated }, 1, cdn.url);
  });

  test(`${where} whose CSP allows only 'self' and 'wasm-unsafe-eval'`, () =>
    runScript({ isolated, headers: { "Content-Security-Policy": "default-src 'self' 'wasm-unsafe-eval'" } }, threads));

  test(`${where} whose server gives .wasm the wrong MIME type`, () =>
    runScript(
      { isolated, headers: (path) => (path.endsWith(".wasm") ? { "Content-Type": "text/plain" } : {}) },
      threads,
    ));

  test(`a module worker of ${where}`, { timeout: 60_000 }, async () => {
    const inWorker = (file) =>
      new Promise((resolve, reject) => {
        Object.assign(new Worker(file, { type: "module" }), {
          onmessage: ({ data }) => resolve(data),
          onerror: reject,
        });
      });
    const outcome = await withPage({ root, isolated }, (page) => page.evaluate(inWorker, `by-url.js?dist=${DIST}`));
    assertProbed(outcome, { threads, webgpu: true });
  });
}

test("an isolated page whose CSP forbids workers runs on one thread", { timeout: 60_000 }, () =>
  runScript({ isolated: true, headers: { "Content-Security-Policy": "worker-src 'none'" } }, 1),
);

test("a missing .wasm is an error that gives the URL, and locateFile mends it", async () => {
  cpSync(join(root, DIST), join(root, "moved"), { recursive: true, filter: (file) => !file.endsWith(".wasm") });
  await withPage({ root }, async (page, { url }) => {
    const { code, message, backend } = await page.evaluate(async (dist) => {
      const { createEngine } = await import("/moved/index.js");
      const { code, message } = await createEngine().catch((error) => error);
      const { backend } = await createEngine({ backend: "wasm", locateFile: (name) => dist + name });
      return { code, message, backend };
    }, DIST);
    assert.deepEqual({ code, backend }, { code: "BACKEND_UNAVAILABLE", backend: "wasm" });
    assert.ok(message.includes(`${url}moved/strew.wasm`) && message.includes("locateFile"), message);
  });
});

// The examples that do a whole job, on both back ends in a page, against plain JavaScript.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, serve } from "../support/browser.mjs";

const [server, browser] = await Promise.all([serve(), launch()]);
after(async () => {
  await browser.close();
  server.close();
});

const page = await browser.newPage();
await page.goto(server.url);
await page.addScriptTag({ type: "importmap", content: JSON.stringify({ imports: { strew: "/dist/index.js" } }) });

for (const job of ["pointCloud", "particles", "paths", "table"]) {
  for (const backend of ["wasm", "webgpu"]) {
    test(`${job}, on ${backend}`, async () => {
      const run = async (args) => (await import("/tests/examples/jobs.mjs")).runJob(...args);
      assert.deepEqual(await page.evaluate(run, [job, backend]), { backend, usedGpu: backend === "webgpu" });
    });
  }
}

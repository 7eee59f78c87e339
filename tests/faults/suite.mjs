// A test for each scenario of a file, on each back end that it applies to, in a page of its own.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, serve } from "../support/browser.mjs";

const ENGINES = { wasm: ["wasm", 1], threads: ["wasm", 2], webgpu: ["webgpu", 1] };
const FLAGS = ["--enable-unsafe-webgpu", "--js-flags=--expose-gc"];

export async function testScenarios(...files) {
  const [server, browser] = await Promise.all([serve({ isolated: true }), launch(FLAGS)]);
  after(async () => {
    await browser.close();
    server.close();
  });
  const modules = await Promise.all(files.map((file) => import(`./scenarios/${file}.mjs`)));
  for (const [number, file] of files.entries()) {
    for (const [name, { on = ["wasm", "webgpu"] }] of Object.entries(modules[number].default)) {
      for (const engine of on) {
        test(`${name}, on ${engine}`, { timeout: 600_000 }, async (context) => {
          const page = await browser.newPage();
          context.after(() => page.close());
          const errors = [];
          page.on("pageerror", (error) => errors.push(error.message));
          await page.goto(server.url);
          const run = async (args) => (await import("/tests/faults/page.mjs")).runScenario(...args);
          await page.evaluate(run, [file, name, ...ENGINES[engine]]);
          assert.deepEqual(errors, []);
        });
      }
    }
  }
}

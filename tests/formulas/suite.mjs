// Tests of families of calls, on either back end.
import assert from "node:assert/strict";
import { test } from "node:test";
import { withPage } from "../support/browser.mjs";

export function assertClean(report, backend) {
  assert.deepEqual(report, { backend, hasCalls: true, failures: [], tensors: 0, bytes: 0 });
}

export function testOnWebGpu(families) {
  test("on WebGPU", (t) =>
    withPage({}, async (page) => {
      for (const family of families) {
        await t.test(family, async () => {
          const report = await page.evaluate(async (name) => {
            const { checkFamily } = await import("/tests/formulas/check.mjs");
            return checkFamily(await import("/dist/index.js"), { backend: "webgpu" }, name);
          }, family);
          assertClean(report, "webgpu");
        });
      }
    }));
}

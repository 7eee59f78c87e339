import assert from "node:assert/strict";
import { test } from "node:test";
import { withPage } from "../support/browser.mjs";

const inPage = async (args) => (await import("/tests/train/differences.mjs")).default(...args);

test("every rule agrees with finite differences on WebGPU, past a workgroup's windows", async () => {
  const { failures, backend, tensors } = await withPage({}, (page) =>
    page.evaluate(inPage, [{ backend: "webgpu" }, 4501]),
  );
  assert.deepEqual({ failures, backend, tensors }, { failures: [], backend: "webgpu", tensors: 0 });
});

// The ops that take no index against a model, at sizes that cross the boundaries in their kernels.
// sizes.full.mjs has the families whose pipelines are slow to compile.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as strew from "strew";
import { FAMILIES, largeCalls } from "./calls.mjs";
import { checkFamily, run } from "./check.mjs";
import { assertClean, testOnWebGpu } from "./suite.mjs";

for (const family of Object.keys(FAMILIES)) {
  test(`${family} on wasm`, async () =>
    assertClean(await checkFamily(strew, { backend: "wasm", threads: 1 }, family), "wasm"));
}

test("large jobs have the same bits on three threads", async () => {
  const [alone, shared] = await Promise.all([1, 3].map((threads) => strew.createEngine({ backend: "wasm", threads })));
  assert.equal(shared.threads, 3);
  const bytesOf = async (...call) =>
    Buffer.concat(Object.values(await run(...call)).map(({ data }) => Buffer.from(data.buffer)));
  for (const [op, args] of largeCalls())
    assert.ok((await bytesOf(shared, op, args)).equals(await bytesOf(alone, op, args)), op);
});

testOnWebGpu(["functions", "broadcasts", "casts", "moves"]);

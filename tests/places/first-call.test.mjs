// The first top-level call of a process, which copies its inputs because it must wait for the .wasm.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gather } from "strew";

test("an input that is too large is refused before it is copied", async () => {
  // The system gives such an array no memory until it is written to, and a copy would be.
  const huge = new Float32Array(2 ** 29);
  const before = process.memoryUsage();
  const refusal = gather(huge, [0]).catch((error) => error.code);
  const copied = process.memoryUsage().arrayBuffers - before.arrayBuffers;
  assert.equal(await refusal, "TOO_LARGE");
  assert.ok(copied < 2 ** 20, `${copied} bytes were copied`);
});

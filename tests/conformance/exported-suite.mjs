// A test of the exported models' answers, and one of their gradients.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { readSafetensors } from "strew/nn";

const file = (name) => readFileSync(new URL(`onnx/models/${name}`, import.meta.url));

/** `run(index, options)` resolves to the runner's report, in the place under test. */
export function testExported(place, engineOptions, run) {
  const index = JSON.parse(file("index.json"));
  const names = Object.keys(index);
  const withGradients = names.filter((name) => readSafetensors(file(`${name}.safetensors`))["0/cotangent"]);
  for (const [mode, { length }] of Object.entries({ answers: names, gradients: withGradients })) {
    test(`${length} exported models in ${place} on ${engineOptions.backend}: ${mode}`, {
      timeout: 1_200_000,
    }, async () => {
      const { passed, failures } = await run(index, { ...engineOptions, mode });
      assert.deepEqual(failures, []);
      assert.ok(passed > 0 && passed === length);
    });
  }
}

// Each layer and option against PyG's own answers, on both back ends. make_answers.py writes them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, describe, test } from "node:test";
import { readSafetensors } from "strew/nn";
import { withPage } from "../support/browser.mjs";
import { runLayers } from "./run-layers.mjs";

const bytes = readFileSync(new URL("answers.safetensors", import.meta.url));
const cases = JSON.parse(readFileSync(new URL("answers.json", import.meta.url), "utf8"));
const file = readSafetensors(bytes);

async function onWebGpu(cases) {
  const { runLayers } = await import("/tests/nn/run-layers.mjs");
  return runLayers("webgpu", await (await fetch("/tests/nn/answers.safetensors")).arrayBuffer(), cases);
}

const RUNS = {
  wasm: () => runLayers("wasm", bytes, cases),
  webgpu: () => withPage({}, (page) => page.evaluate(onWebGpu, cases)),
};

for (const [backend, run] of Object.entries(RUNS)) {
  describe(backend, () => {
    let report;
    before(async () => {
      report = await run();
    });

    for (const [number, { name }] of cases.entries()) {
      test(name, () => {
        const { error, shape, first, second, made, leaked } = report.outcomes[number];
        const expected = file[`expected/${number}`];
        assert.equal(error, undefined);
        assert.equal(report.ranOn, backend);
        assert.deepEqual(shape, expected.shape);
        for (const [i, want] of expected.data.entries()) {
          assert.ok(Math.abs(first[i] - want) <= 2e-5 * (1 + Math.abs(want)), `[${i}] is ${first[i]}, not ${want}`);
        }
        assert.deepEqual(second, first);
        assert.deepEqual({ made, leaked }, { made: 2, leaked: 0 });
      });
    }
  });
}

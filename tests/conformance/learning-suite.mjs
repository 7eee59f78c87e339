// A test of the layer cases in each mode that is asked for, and one of the gradient cases.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

function casesIn(name) {
  const folder = new URL(`${name}/cases/`, import.meta.url);
  return readdirSync(folder).flatMap((file) => JSON.parse(readFileSync(new URL(file, folder), "utf8")));
}

/** `run(cases, options)` resolves to a runner's report, in the place under test. */
export function testLearning(place, engineOptions, modes, run) {
  const layers = casesIn("layers");
  for (const mode of [...modes, undefined]) {
    const cases = mode ? layers.filter(({ modes }) => modes.includes(mode)) : casesIn("gradients");
    const name = `${cases.length} ${mode ? "layer" : "gradient"} cases in ${place} on ${engineOptions.backend}`;
    test(mode ? `${name}: ${mode}` : name, { timeout: 600_000 }, async () => {
      const { passed, failures } = await run(cases, { ...engineOptions, ...(mode && { mode }) });
      assert.deepEqual(failures.slice(0, 30), []);
      assert.ok(passed > 0 && passed === cases.length);
    });
  }
}

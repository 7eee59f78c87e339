// The cases, and a test of them in each mode that is asked for. README.md says why each place has the modes that it has.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const FOLDER = new URL("cases/", import.meta.url);

export const CASE_FILES = readdirSync(FOLDER);
export const CASES = CASE_FILES.flatMap((name) => JSON.parse(readFileSync(new URL(name, FOLDER), "utf8")));

/** `run(options)` resolves to what `runWitnessed` does for `count` of the cases, in the place under test. */
export function testModes(place, engineOptions, modes, run, count = CASES.length) {
  const { backend, threads } = engineOptions;
  for (const mode of modes) {
    const name = `${count} cases in ${place} on ${backend}${threads > 1 ? `, ${threads} threads` : ""}: ${mode}`;
    test(name, { timeout: 600_000 }, async (context) => {
      const report = await run({ mode, ...engineOptions });
      const failures = report.failures.map(({ name, reason }) => `${name}: ${reason}`);
      assert.equal(
        failures.length,
        0,
        `${count - report.passed - report.unchecked.length} cases failed:\n${failures.slice(0, 30).join("\n")}`,
      );
      assert.equal(report.passed + report.unchecked.length, count);
      context.diagnostic(`${report.passed} passed, ${report.unchecked.length} ran with their values unchecked`);
      assert.equal(report.backend, backend);
      if (backend === "wasm") {
        assert.deepEqual([report.submissions, report.unchecked], [0, []]);
        assert.equal(report.threads > 1, threads > 1, `the engine has ${report.threads} threads`);
      } else {
        assert.ok(report.submissions > count / 2, `only ${report.submissions} submissions reached the GPU`);
      }
    });
  }
}

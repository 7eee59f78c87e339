// npm test [-- WORD...]            Linters and tests; with words, only the steps and files whose names hold one.
// npm run test:full [-- WORD...]   The slow tests, tests/**/*.full.mjs, which `npm test` leaves out.
// Both build first, unless given --no-build.
import { parseArgs } from "node:util";
import { inRoot } from "./lib/paths.mjs";
import { Failure, main } from "./lib/process.mjs";
import { BUILD, DEMO_BUILD, fullSteps, quickSteps } from "./test/steps.mjs";
import { ensureDependencies } from "./tools/npm.mjs";
import { ensureRust } from "./tools/rust.mjs";

const { values, positionals: words } = parseArgs({
  options: { full: { type: "boolean" }, "no-build": { type: "boolean" } },
  allowPositionals: true,
});

const results = [];

async function perform({ name, run }) {
  console.log(`\n── ${name}`);
  const start = performance.now();
  const counts = await run().catch((error) => {
    console.error(error instanceof Failure ? error.message : error);
    return { passed: 0, failed: 1 };
  });
  results.push({ name, ...counts, seconds: (performance.now() - start) / 1000 });
  return counts.failed === 0;
}

function summarise() {
  console.log();
  for (const { name, failed, seconds } of results) {
    console.log(`${failed ? "FAIL" : "ok  "} ${seconds.toFixed(0).padStart(4)} s  ${name}`);
  }
  const [passed, failed] = ["passed", "failed"].map((key) => results.reduce((sum, result) => sum + result[key], 0));
  console.log(`${passed} passed, ${failed} failed`);
  process.exitCode = failed ? 1 : 0;
}

await main(async () => {
  const all = values.full ? fullSteps() : quickSteps();
  const steps = all.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
  if (steps.length === 0) throw new Failure(`no step matches. There are:\n${all.map(({ name }) => name).join("\n")}`);
  const needsDemo = steps.some(({ name }) => name.includes("demo"));

  await ensureDependencies();
  await ensureRust();
  if (needsDemo) await ensureDependencies(inRoot("www"));
  if (values["no-build"] || (await perform(BUILD))) {
    for (const step of needsDemo ? [DEMO_BUILD, ...steps] : steps) await perform(step);
  }
  summarise();
});

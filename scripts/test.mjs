// npm test [-- WORD...]            Linters and tests; with words, only the steps and files whose names hold one.
// npm run test:full [-- WORD...]   The slow tests that `npm test` leaves out: tests/**/*.full.mjs, and Rust's on a GPU.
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

/** A step in the background has a low priority, and its output is held until it ends. */
async function perform({ name, run }, isBackground = false) {
  const held = [];
  const show = isBackground ? { write: (text) => held.push(text) } : process.stdout;
  show.write(`\n── ${name}\n`);
  const start = performance.now();
  const counts = await run({ show, isBackground }).catch((error) => {
    show.write(`${error instanceof Failure ? error.message : error.stack}\n`);
    return { passed: 0, failed: 1 };
  });
  process.stdout.write(held.join(""));
  results.push({ name, ...counts, seconds: (performance.now() - start) / 1000 });
  return counts.failed === 0;
}

/**
 * Browsers and servers leave cores idle for much of their time, so cargo's steps run beside them and use that up.
 * Once those have ended, their lane takes other steps from the end of the list.
 */
async function performAll(steps) {
  const [rust, others] = [steps.filter(({ isRust }) => isRust), steps.filter(({ isRust }) => !isRust)];
  // System packages are installed first, since apt-get cannot run twice at once.
  for (const { prepare } of rust) await prepare?.();
  const inTurn = async (next, isBackground) => {
    for (let step = next(); step; step = next()) await perform(step, isBackground);
  };
  const [hasOthers, hasRust] = [others.length > 0, rust.length > 0];
  const nextBehind = () => rust.shift() ?? (hasRust ? others.pop() : undefined);
  await Promise.all([inTurn(() => others.shift(), false), inTurn(nextBehind, hasOthers)]);
}

function summarise() {
  console.log();
  for (const { name, failed, seconds } of results) {
    console.log(`${failed ? "FAIL" : "ok  "} ${seconds.toFixed(0).padStart(4)} s  ${name}`);
  }
  console.log(`${(process.uptime() / 60).toFixed(1)} minutes in all`);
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
    if (needsDemo) await perform(DEMO_BUILD);
    await performAll(steps);
  }
  summarise();
});

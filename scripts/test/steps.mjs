// What `npm test` and `npm run test:full` do. A step has a name, and a `run` that resolves to {passed, failed}.
// `run` takes options for the commands that it starts. A step with `isRust` spends its time in cargo, and
// its `prepare` installs the system packages that it needs.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { sep } from "node:path";
import { inRoot } from "../lib/paths.mjs";
import { attempt, npm, packageBin, script } from "../lib/process.mjs";
import { ensureRuff } from "../tools/conda.mjs";
import { ensureWasmBindgen, ensureWasmPack, WASM_TARGET } from "../tools/rust.mjs";
import { ensureChromedriver, ensureVulkan } from "../tools/system.mjs";

const total = (text, pattern) => [...text.matchAll(pattern)].reduce((sum, [, count]) => sum + Number(count), 0);

/** A runner that crashed, or ran no test, has failed whatever it counted. */
const tally = (code, passed, failed) => ({ passed, failed: failed || (code !== 0 || passed === 0 ? 1 : 0) });

/** A command that counts as one test. */
const check = (name, commandLine) => ({
  name,
  async run(options) {
    const { code } = await attempt(...(await commandLine()), options);
    return tally(code, code === 0 ? 1 : 0, 0);
  },
});

const rustTests = (name, commandLine) => ({
  name,
  async run(options) {
    const { code, output } = await attempt(...(await commandLine()), options);
    return tally(code, total(output, /test result:.* (\d+) passed/g), total(output, /test result:.* (\d+) failed/g));
  },
});

const nodeTests = (file) => ({
  name: file,
  async run(options) {
    const log = inRoot("build", `test-${process.pid}-${file.replaceAll("/", "-")}.tap`);
    const reporter = (name, to) => [`--test-reporter=${name}`, `--test-reporter-destination=${to}`];
    const args = ["--test", ...reporter("spec", "stdout"), ...reporter("tap", log), file];
    const { code } = await attempt(process.execPath, args, options);
    const tap = readFileSync(log, "utf8");
    rmSync(log);
    return tally(code, total(tap, /^# pass (\d+)/gm), total(tap, /^# (?:fail|cancelled) (\d+)/gm));
  },
});

function testFiles(ending) {
  const files = readdirSync(inRoot("tests"), { recursive: true }).map((file) => `tests/${file.replaceAll(sep, "/")}`);
  return files.filter((file) => file.endsWith(ending) && !file.includes("/node_modules/")).sort();
}

const clippy = (...args) => ["cargo", ["clippy", ...args, "--", "-Dwarnings"]];

/** The crate's tests in a browser, on wasm's SIMD and on WebGPU. */
async function wasmPackTest() {
  await ensureWasmBindgen();
  const flags = ["--headless", "--chrome", "--chromedriver", await ensureChromedriver(), "--mode", "no-install"];
  return [await ensureWasmPack(), ["test", ...flags]];
}

export const BUILD = check("build", () => script("scripts/build.mjs"));
export const DEMO_BUILD = check("demo build", () => npm("--prefix", inRoot("www"), "run", "build"));

const inCargo = (step) => ({ ...step, isRust: true });

const nativeTests = (name, ...args) =>
  inCargo(rustTests(name, () => ["cargo", ["test", "--features", "gpu", "--no-fail-fast", ...args]]));

export const quickSteps = () => [
  check("lint: rustfmt", () => ["cargo", ["fmt", "--check"]]),
  inCargo(check("lint: clippy, native", () => clippy("--all-targets", "--features", "gpu"))),
  inCargo(check("lint: clippy, wasm32", () => clippy("--target", WASM_TARGET, "--features", "threads"))),
  inCargo(
    check("lint: clippy, WebGPU", () => clippy("--all-targets", "--target", WASM_TARGET, "--features", "js,gpu")),
  ),
  check("lint: biome", () => packageBin("@biomejs/biome", "biome", ["ci", "--error-on-warnings"])),
  check("lint: ruff check", async () => [await ensureRuff(), ["check"]]),
  check("lint: ruff format", async () => [await ensureRuff(), ["format", "--check"]]),
  check("lint: tsc", () => packageBin("typescript", "tsc", [])),
  check("lint: demo types", () => npm("--prefix", inRoot("www"), "run", "typecheck")),
  check("size", () => script("scripts/size.mjs")),
  check("api report", () => script("scripts/api-report.mjs")),
  nativeTests("cargo test", "--", "--skip", "on_a_gpu"),
  { ...inCargo(rustTests("wasm-pack test", wasmPackTest)), prepare: ensureChromedriver },
  ...testFiles(".test.mjs").map(nodeTests),
];

const BUILD_THE_CRATE = ["tests/places/crate.full.mjs", "tests/places/git.full.mjs"];

export const fullSteps = () => [
  { ...nativeTests("cargo test, on a GPU", "--test", "rust", "--", "on_a_gpu"), prepare: ensureVulkan },
  ...testFiles(".full.mjs").map((file) => ({ ...nodeTests(file), isRust: BUILD_THE_CRATE.includes(file) })),
];

// Runs parts of this folder's tests on WebGPU, in a page. The oracle is wasm with `fuse: false`.
import { after, test } from "node:test";
import { launch, serve } from "../support/browser.mjs";
import { LIMITS } from "./limits.mjs";
import { SCENARIOS } from "./scenarios.mjs";

/** The scenarios and limits that take long on a software GPU. */
const SLOW = /edges × features|^chunks|^a long|^long|moved/;

async function inPage([kind, ...args]) {
  const paths = [
    "/dist/index.js",
    "/dist/train.js",
    ...["limits", "programs", "scenarios"].map((file) => `/tests/fusion/${file}.mjs`),
  ];
  const [strew, train, limits, programs, scenarios] = await Promise.all(paths.map((path) => import(path)));
  const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
  // This scenario reads no value, and its work would take a software GPU minutes.
  if (/edges × features/.test(args[0])) GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};
  const restore = () => Object.assign(GPUComputePassEncoder.prototype, { dispatchWorkgroups });
  if (kind === "scenario") return scenarios.runScenario(strew, train, { backend: "webgpu" }, ...args).finally(restore);
  const engine = await strew.createEngine({ backend: "webgpu" });
  const oracle = await strew.createEngine({ backend: "wasm", threads: 1, fuse: false });
  if (engine.backend !== "webgpu") throw new Error(`it ran on ${engine.backend}`);
  if (kind === "limit") await limits.checkLimit(engine, oracle, train, ...args);
  const failures = kind === "programs" ? await programs.checkPrograms(engine, oracle, train, ...args) : [];
  for (const each of [engine, oracle]) each.dispose();
  if (failures.length > 0) throw new Error(failures.join("\n"));
}

/** Either the slow cases or the others, and `programs` random programs from `firstSeed` on. */
export async function testOnWebGpu({ slow, programs, firstSeed }) {
  const named = (kind, cases) => Object.keys(cases).flatMap((name) => (SLOW.test(name) === slow ? [[kind, name]] : []));
  const jobs = [["programs", programs, firstSeed], ...named("scenario", SCENARIOS), ...named("limit", LIMITS)];
  const [server, browser] = await Promise.all([serve(), launch(["--enable-unsafe-webgpu"])]);
  after(async () => {
    await browser.close();
    server.close();
  });
  const page = await browser.newPage();
  await page.goto(server.url);
  for (const job of jobs) test(job.join(": "), { timeout: 1_200_000 }, () => page.evaluate(inPage, job));
}

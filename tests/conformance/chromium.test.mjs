import { withPage } from "../support/browser.mjs";
import { CASE_FILES, testEveryMode } from "./suite.mjs";

async function inPage([files, options]) {
  const { runWitnessed } = await import("/tests/conformance/witness.mjs");
  const load = async (name) => (await fetch(`/tests/conformance/cases/${name}`)).json();
  return runWitnessed(await import("/dist/index.js"), (await Promise.all(files.map(load))).flat(), options);
}

const run = (options) =>
  withPage({ isolated: options.threads > 1 }, (page) => page.evaluate(inPage, [CASE_FILES, options]));

testEveryMode("Chromium", { backend: "wasm", threads: 1 }, run);
testEveryMode("Chromium", { backend: "wasm", threads: 2 }, run);
testEveryMode("Chromium", { backend: "webgpu" }, run);

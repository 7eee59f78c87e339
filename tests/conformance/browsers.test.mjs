import { after } from "node:test";
import { launch, serve } from "../support/browser.mjs";
import { runInFirefox } from "../support/firefox.mjs";
import { CASE_FILES, testModes } from "./suite.mjs";

const PAGE = "/tests/conformance/in-page.mjs";
const [server, browser] = await Promise.all([serve(), launch()]);
after(async () => {
  await browser.close();
  server.close();
});
const page = await browser.newPage();
await page.goto(server.url);

const inPage = async ([module, ...args]) => (await import(module)).default(...args);
const run = (options) => page.evaluate(inPage, [PAGE, CASE_FILES, options]);
// browsers.full.mjs has WebGPU's other modes.
testModes("Chromium", { backend: "webgpu" }, ["engine"], run);
testModes("Chromium", { backend: "wasm", threads: 1 }, ["engine", "resident", "computed", "oneCall"], run);
testModes("Firefox", { backend: "wasm", threads: 2 }, ["engine"], (options) => runInFirefox(PAGE, CASE_FILES, options));

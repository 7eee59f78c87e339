import { withPage } from "../support/browser.mjs";
import { runInFirefox } from "../support/firefox.mjs";
import { CASE_FILES, testModes } from "./suite.mjs";

const PAGE = "/tests/conformance/in-page.mjs";
const inPage = async ([module, ...args]) => (await import(module)).default(...args);

testModes("Chromium", { backend: "webgpu" }, ["engine", "computed", "oneCall"], (options) =>
  withPage({}, (page) => page.evaluate(inPage, [PAGE, CASE_FILES, options])),
);
testModes("Firefox", { backend: "wasm", threads: 2 }, ["engine"], (options) => runInFirefox(PAGE, CASE_FILES, options));

import { withPage } from "../support/browser.mjs";
import { CASE_FILES, testModes } from "./suite.mjs";

const inPage = async (args) => (await import("/tests/conformance/in-page.mjs")).default(...args);

// "computed" does all that "resident" does.
testModes("Chromium", { backend: "webgpu" }, ["computed", "oneCall"], (options) =>
  withPage({}, (page) => page.evaluate(inPage, [CASE_FILES, options])),
);

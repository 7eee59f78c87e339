import { withPage } from "../support/browser.mjs";
import { testExported } from "./exported-suite.mjs";

const inPage = async (args) => (await import("/tests/conformance/exported.mjs")).default(...args);

testExported("Chromium", { backend: "webgpu" }, (...args) => withPage({}, (page) => page.evaluate(inPage, args)));

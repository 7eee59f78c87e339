// Layers and rules are the same JavaScript on both back ends, so this looks for ops that WebGPU does otherwise. The mode
// "gradients" runs each layer forward too, both fixed and on parameters.
import { withPage } from "../support/browser.mjs";
import { testLearning } from "./learning-suite.mjs";

const inPage = async (args) => (await import("/tests/conformance/learning.mjs")).default(...args);

testLearning("Chromium", { backend: "webgpu" }, ["gradients"], (...args) =>
  withPage({}, (page) => page.evaluate(inPage, args)),
);

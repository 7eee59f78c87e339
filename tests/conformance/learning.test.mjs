import run from "./learning.mjs";
import { testLearning } from "./learning-suite.mjs";

testLearning("Node", { backend: "wasm", threads: 1 }, ["fixed", "parameters", "new", "gradients"], run);

import * as strew from "strew";
import { CASES, testEveryMode } from "./suite.mjs";
import { runWitnessed } from "./witness.mjs";

for (const threads of [1, 3]) {
  testEveryMode("Node", { backend: "wasm", threads }, (options) => runWitnessed(strew, CASES, options));
}

import * as strew from "strew";
import { CASES, testModes } from "./suite.mjs";
import { runWitnessed } from "./witness.mjs";

const run = (options) => runWitnessed(strew, CASES, options);

// One thread comes first: once the threaded build is loaded, it serves every engine.
testModes("Node", { backend: "wasm", threads: 1 }, ["engine", "resident", "computed", "oneCall"], run);
testModes("Node", { backend: "wasm", threads: 3 }, ["resident"], run);

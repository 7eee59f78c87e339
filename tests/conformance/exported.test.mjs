import run from "./exported.mjs";
import { testExported } from "./exported-suite.mjs";

testExported("Node", { backend: "wasm", threads: 1 }, run);

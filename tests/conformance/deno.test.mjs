import { runDeno } from "../support/deno.mjs";
import { CASE_FILES, testModes } from "./suite.mjs";

testModes("Deno", { backend: "webgpu" }, ["engine"], async (options) => {
  const { stdout } = await runDeno("tests/conformance/deno-main.mjs", [JSON.stringify(options), ...CASE_FILES]);
  return JSON.parse(stdout);
});

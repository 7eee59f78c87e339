import { runDeno } from "../support/deno.mjs";
import { CASE_FILES, testEveryMode } from "./suite.mjs";

testEveryMode("Deno", { backend: "webgpu" }, async (options) => {
  const { stdout } = await runDeno("tests/conformance/deno-main.mjs", [JSON.stringify(options), ...CASE_FILES]);
  return JSON.parse(stdout);
});

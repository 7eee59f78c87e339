// Node cannot import TypeScript, so the demo's modules are bundled for the tests that need no browser.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";

export const WWW = fileURLToPath(new URL("../../../www/", import.meta.url));
export const requireFromDemo = createRequire(`${WWW}package.json`);

/** The exports of a module under www/src. */
export function loadSource(path) {
  const [bundle] = buildSync({
    entryPoints: [`${WWW}src/${path}`],
    bundle: true,
    write: false,
    platform: "node",
    mainFields: ["module", "main"],
  }).outputFiles;
  const module = { exports: {} };
  compileFunction(bundle.text, ["module", "require"])(module, requireFromDemo);
  return module.exports;
}

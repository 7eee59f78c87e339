// Runs the programs in examples/ and the ```js blocks of README.md and docs/*.md, each in a Node process of its own.
//
// A program states each line that it prints in a comment, `// → THE LINE`, in order. Runs of white space count as one
// space. A program with no such comment must still run to its end.
//
// A block that is not a whole program for Node opens with ```js fragment. It is only parsed.
// A block may `fetch` the files of examples/ by name, as a page beside them would, and import the packages of libraries/.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { transform } from "esbuild";
import { inRoot } from "../../scripts/lib/paths.mjs";
import { run } from "../../scripts/lib/process.mjs";
import { ensureDependencies } from "../../scripts/tools/npm.mjs";
import { resolve } from "./libraries/resolve.mjs";

const FETCH_EXAMPLES = new URL("fetch-examples.mjs", import.meta.url).href;
const LIBRARIES = inRoot("tests/examples/libraries");

await ensureDependencies(LIBRARIES);
const withLibraries = (source) => source.replace(/(?<= from ")(apache-arrow|three)(?=")/g, resolve);

const filesIn = (folder, ending) =>
  readdirSync(inRoot(folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);
const read = (file) => readFileSync(inRoot(file), "utf8");
const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const statedOutput = (source) => [...source.matchAll(/\/\/ →(.*)/g)].map(([, line]) => line);

async function checkProgram(source, args) {
  const { stdout } = await run(process.execPath, args, { show: null, signal: AbortSignal.timeout(60_000) });
  const stated = statedOutput(source);
  if (stated.length > 0) assert.equal(squeeze(stdout), squeeze(stated.join("\n")));
}

for (const file of filesIn("examples", ".mjs")) {
  test(file, () => {
    assert.notEqual(statedOutput(read(file)).length, 0, "an example states its output");
    return checkProgram(read(file), [file]);
  });
}

for (const file of ["README.md", ...filesIn("docs", ".md")]) {
  const text = read(file);
  for (const { 1: fragment, 2: source, index } of text.matchAll(/^```js( fragment)?\r?\n(.*?)^```/gms)) {
    const name = `${file}:${text.slice(0, index).split("\n").length}`;
    if (fragment) test(`${name} parses`, () => transform(source, { format: "esm" }));
    else
      test(name, () =>
        checkProgram(source, ["--import", FETCH_EXAMPLES, "--input-type=module", "--eval", withLibraries(source)]),
      );
  }
}

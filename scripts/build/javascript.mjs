// Bundles one entry of js/.
import { readFile } from "node:fs/promises";
import { build } from "esbuild";
import { inRoot } from "../lib/paths.mjs";
import { Failure } from "../lib/process.mjs";

/** Imports that stay imports, and what each is called in dist/. */
const SIBLINGS = {
  "./threads.js": "./threads.js",
  "./webgpu.js": "./webgpu.js",
  "../core/index.js": "./index.js",
  "../../core/index.js": "./index.js",
};

const keepSiblings = {
  name: "keep-siblings",
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ path }) => SIBLINGS[path] && { path: SIBLINGS[path], external: true });
  },
};

/** `new URL(…)`, and `new Worker(new URL(…), {…}` where there is one. */
const FILE_REFERENCE = /new (Worker\(\s*new )?URL\([^()]*\)(,\s*\{[^{}]*\})?/g;

/**
 * Takes out the line breaks that `lineLimit` has put into strings and into references to strew's own files. Bundlers
 * find those by their text, and Vite misses one that is broken over two lines.
 */
const rejoined = (code) =>
  code.replaceAll("\\\n", "").replace(FILE_REFERENCE, (reference) => reference.replaceAll("\n", ""));

/** Resolves to the file for dist/, as [name, contents]. */
export async function bundle(entry, name) {
  const { outputFiles } = await build({
    entryPoints: [inRoot("js", entry)],
    bundle: true,
    format: "esm",
    target: "es2022",
    supported: { "top-level-await": false },
    minify: true,
    // Node prints the source line of an uncaught error.
    lineLimit: 160,
    write: false,
    plugins: [keepSiblings],
  }).catch(() => {
    throw new Failure(`cannot bundle js/${entry}`);
  });
  return [name, rejoined(outputFiles[0].text)];
}

/** onnx.js holds parts of @bufbuild/protobuf, whose licences ask that their notices go with them. */
export async function protobufNotice() {
  const folder = inRoot("node_modules", "@bufbuild", "protobuf", "dist", "esm", "wire");
  const sources = await Promise.all(
    ["binary-encoding", "varint"].map((name) => readFile(`${folder}/${name}.js`, "utf8")),
  );
  const notices = sources.map((source) => /^(\/\/.*\n)+/.exec(source)[0].replace(/^\/\/ ?/gm, ""));
  return ["onnx.NOTICE.txt", ["onnx.js contains parts of @bufbuild/protobuf.\n", ...notices].join("\n")];
}

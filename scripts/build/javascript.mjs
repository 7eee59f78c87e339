// Bundles one entry of js/.
import { build } from "esbuild";
import { inRoot } from "../lib/paths.mjs";
import { Failure } from "../lib/process.mjs";

/** Imports that stay imports, and what each is called in dist/. */
const SIBLINGS = { "./threads.js": "./threads.js", "../core/index.js": "./index.js" };

const keepSiblings = {
  name: "keep-siblings",
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ path }) => SIBLINGS[path] && { path: SIBLINGS[path], external: true });
  },
};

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
  return [name, outputFiles[0].contents];
}

// What the file code adds to a page: the built module, cut down by the page's bundler, minified and gzipped.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { bundle } from "../../scripts/build/javascript.mjs";

const [, contents] = await bundle("nn/files/index.ts", "files.js");

const plugin = {
  name: "files",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path }) =>
      path === "files" ? { path, namespace: "built" } : { external: true },
    );
    bundler.onLoad({ filter: /./ }, () => ({ contents }));
  },
};

for (const [names, limit] of [
  ["readSafetensors", 2000],
  ["readSafetensors, readCheckpoint, writeSafetensors", 6500],
]) {
  test(`${names}: under ${limit} bytes`, async (t) => {
    const stdin = { contents: `export { ${names} } from "files";` };
    const { outputFiles } = await build({
      stdin,
      bundle: true,
      minify: true,
      format: "esm",
      write: false,
      plugins: [plugin],
    });
    const { length } = gzipSync(outputFiles[0].contents, { level: 9 });
    t.diagnostic(`${length} bytes`);
    assert.ok(length < limit, `${length} bytes`);
  });
}

// Holds what one page downloads, gzipped, against the limit.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { inRoot } from "./lib/paths.mjs";

/** The most bytes, and the files. */
const DOWNLOADS = {
  "one thread": [320_000, ["index.js", "strew.wasm"]],
  threaded: [340_000, ["index.js", "threads.js", "worker.js", "strew-threads.wasm"]],
  WebGPU: [320_000, ["index.js", "webgpu.js", "strew-webgpu.wasm"]],
};

const gzipped = (file) => gzipSync(readFileSync(inRoot("dist", file)), { level: 9 }).length;

for (const [name, [limit, files]] of Object.entries(DOWNLOADS)) {
  const sizes = files.map(gzipped);
  const total = sizes.reduce((sum, size) => sum + size);
  const parts = files.map((file, i) => `${file} ${sizes[i]}`).join(", ");
  console.log(`${name}: ${total} bytes gzipped, ${total > limit ? "OVER" : "within"} ${limit} (${parts})`);
  if (total > limit) process.exitCode = 1;
}

/**
 * The most bytes that each of these programs adds to the core, once it is bundled and minified. The first two
 * show that a bundle holds only what it imports.
 */
const ADDITIONS = {
  "gcnConv with readSafetensors": [7_000, 'export { gcnConv, readSafetensors } from "./nn.js"'],
  "the three file functions": [8_000, 'export { readCheckpoint, readSafetensors, writeSafetensors } from "./nn.js"'],
  "strew/nn": [30_000, 'export * from "./nn.js"'],
  "strew/onnx": [30_000, 'export * from "./onnx.js"'],
  "strew/nn with strew/train": [45_000, 'export * from "./nn.js"; export * from "./train.js"'],
};

for (const [name, [limit, contents]] of Object.entries(ADDITIONS)) {
  const options = { bundle: true, minify: true, format: "esm", write: false, external: ["./index.js"] };
  const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: inRoot("dist") } });
  const size = gzipSync(outputFiles[0].contents, { level: 9 }).length;
  console.log(`${name} adds ${size} bytes gzipped, ${size > limit ? "OVER" : "within"} ${limit}`);
  if (size > limit) process.exitCode = 1;
}

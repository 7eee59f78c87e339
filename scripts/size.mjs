// Holds what one page downloads, gzipped, against the limit.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { inRoot } from "./lib/paths.mjs";

/** The most bytes, and the files. */
const DOWNLOADS = {
  "one thread": [230_000, ["index.js", "strew.wasm"]],
  threaded: [250_000, ["index.js", "threads.js", "worker.js", "strew-threads.wasm"]],
};

const gzipped = (file) => gzipSync(readFileSync(inRoot("dist", file)), { level: 9 }).length;

for (const [name, [limit, files]] of Object.entries(DOWNLOADS)) {
  const sizes = files.map(gzipped);
  const total = sizes.reduce((sum, size) => sum + size);
  const parts = files.map((file, i) => `${file} ${sizes[i]}`).join(", ");
  console.log(`${name}: ${total} bytes gzipped, ${total > limit ? "OVER" : "within"} ${limit} (${parts})`);
  if (total > limit) process.exitCode = 1;
}
console.log(`strew/nn adds ${gzipped("nn.js")}`);

// Holds strew's times beside CUDA's against the aims, as a Markdown table: node compare.mjs strew.json cuda.json
import { readFileSync } from "node:fs";
import { GRAPHS } from "../workloads.mjs";

const [strew, cuda] = process.argv.slice(2).map((file) => JSON.parse(readFileSync(file, "utf8")));
const { N, E } = GRAPHS.arxiv;
const ours = (job) => strew.rows[job]?.ms;
const micro = (ms) => (ms ? Number((1000 * ms).toPrecision(3)).toLocaleString("en") : "");

/** The rows of 64 features that a job reads and writes. The buffer copy reads E of them and writes E. */
const ROWS_MOVED = { gather: 2 * E, "segment-sum": E + N, "scatter-sum": E + N, aggregate: E + N };
/** How many times as fast as CUDA each kind of job is meant to be. */
const SPEED_UPS = [
  [/^(aggregate|scatter|fresh-scatter|gcn|gat|train)/, 1],
  [/^linear /, 1 / 3],
];

const verdict = (figure, aim, holds) => `${figure} | ${aim}${holds ? "" : ", **missed**"}`;

console.log(`strew on ${strew.adapter}, CUDA on ${cuda.card}. Times are in microseconds.\n`);
console.log(
  "| Job | strew | of it on the GPU | CUDA | of it on the GPU | Speed-up | Aim |\n|---|---|---|---|---|---|---|",
);
for (const [job, { ms, gpuMs, error }] of Object.entries(strew.rows)) {
  if (error) throw new Error(`${job}: ${error}`);
  const theirs = cuda.rows[job];
  const [speedUp, aim] = [theirs?.ms / ms, SPEED_UPS.find(([pattern]) => pattern.test(job))?.[1]];
  const figure = theirs?.ms ? `${speedUp.toFixed(2)}×` : "";
  const judged = aim && figure ? verdict(figure, `${aim.toFixed(2)}×`, speedUp >= aim) : `${figure} |`;
  console.log(`| ${[job, ...[ms, gpuMs, theirs?.ms, theirs?.gpuMs].map(micro), judged].join(" | ")} |`);
}

console.log("\n| Job | Result | Aim |\n|---|---|---|");
for (const [op, rows] of Object.entries(ROWS_MOVED)) {
  const share = rows / ours(`${op} arxiv 64`) / ((2 * E) / ours("copy 300MB"));
  console.log(
    `| ${op} arxiv 64 | ${verdict(`${Math.round(100 * share)}% of the copy's bandwidth`, "60%", share >= 0.6)} |`,
  );
}
for (const [job, { peakMB }] of Object.entries(strew.rows).filter(([, row]) => row.peakMB)) {
  console.log(`| ${job} | peak ${peakMB.toFixed(0)} MB, and PyG's ${cuda.rows[job]?.peakMB.toFixed(0)} MB | |`);
}
for (const features of [1, 64]) {
  const ratio = ours(`aggregate star ${features}`) / ours(`aggregate uniform ${features}`);
  console.log(
    `| aggregate star ${features} | ${verdict(`${ratio.toFixed(2)}× the uniform graph's time`, "2×", ratio <= 2)} |`,
  );
}

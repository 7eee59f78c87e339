// npm run bench:gpu -- [--graph arxiv]      or:  deno run --unstable-webgpu --allow-read bench/gpu.mjs
// The bandwidth of strew's WebGPU kernels beside a plain buffer copy on the same adapter, with no browser.
// The table goes to stderr and JSON to stdout. On a hardware adapter, exits 1 if a kernel misses the target.
import { parseArgs } from "node:util";
import { createEngine } from "../dist/index.js";
import { residentCall } from "./peers/strew.mjs";
import { check } from "./reference.mjs";
import { GRAPHS, makeWorkload } from "./workloads.mjs";

const F = 64;
const TARGET_SHARE = 0.6;
const SAMPLE_MS = 1000; // long enough to hide the cost of waiting for the queue
const SAMPLES = 3;

const { info } = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
const adapter = info.description || `${info.vendor} ${info.architecture}`;
const software = Boolean(info.isFallbackAdapter) || /llvmpipe|swiftshader|basic render/i.test(adapter);
const { graph = software ? "mid" : "arxiv" } = parseArgs({ options: { graph: { type: "string" } } }).values;
const { N, E } = GRAPHS[graph];

// The bytes that each op must read and write, counting a row of x each time that an edge names it.
const TRAFFIC = {
  gather: 4 * (2 * E * F + E),
  "segment-sum": 4 * (E * F + N * F + N),
  aggregate: 4 * (E * F + N * F + 2 * E + N),
};

const engine = await createEngine({ backend: "webgpu" });

/** The best time of one run. `enqueue(count)` queues that many. */
async function time(enqueue) {
  async function batch(count) {
    const start = performance.now();
    enqueue(count);
    await engine.sync();
    await engine.device.queue.onSubmittedWorkDone();
    return performance.now() - start;
  }
  await batch(1);
  let count = 1;
  while ((await batch(count)) < SAMPLE_MS) count *= 2;
  const times = [];
  for (let i = 0; i < SAMPLES; i++) times.push((await batch(count)) / count);
  return Math.min(...times);
}

async function timeCopy() {
  const { device } = engine,
    size = 4 * E * F;
  const [from, to] = [0, 1].map(() =>
    device.createBuffer({ size, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST }),
  );
  const ms = await time((count) => {
    const encoder = device.createCommandEncoder();
    for (let i = 0; i < count; i++) encoder.copyBufferToBuffer(from, 0, to, 0, size);
    device.queue.submit([encoder.finish()]);
  });
  from.destroy();
  to.destroy();
  return { op: "copy", ms, gbPerSecond: (2 * size) / ms / 1e6 };
}

async function timeOp(op) {
  const workload = makeWorkload({ graph, op, F }),
    call = await residentCall(engine, workload);
  let out;
  const ms = await time((count) => {
    for (let i = 0; i < count; i++) {
      out?.dispose();
      out = call();
    }
  });
  const error = check(workload, (await out.read()).data);
  if (error) throw new Error(`${op}: ${error}`);
  out.dispose();
  return { op, ms, gbPerSecond: TRAFFIC[op] / ms / 1e6 };
}

const rows = [await timeCopy()];
for (const op of Object.keys(TRAFFIC)) rows.push(await timeOp(op));
engine.dispose();

const results = rows.map((row) => ({ ...row, share: row.gbPerSecond / rows[0].gbPerSecond }));
console.error(`${adapter}${software ? " (software: the target does not apply)" : ""}, ${graph} graph, ${F} features`);
for (const { op, ms, gbPerSecond, share } of results) {
  const figures = [`${ms.toFixed(3)} ms`, `${gbPerSecond.toFixed(1)} GB/s`, `${(100 * share).toFixed(0)}% of copy`];
  console.error(`  ${op.padEnd(12)}${figures.map((figure) => figure.padStart(15)).join("")}`);
}
console.log(JSON.stringify({ adapter, software, graph, F, results }));
Deno.exit(software || results.every(({ share }) => share >= TARGET_SHARE) ? 0 : 1);

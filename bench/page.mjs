// The benchmark's side in the browser: one peer, and the calls that its Lane makes.
import { PEERS } from "./peers/index.mjs";
import { check } from "./reference.mjs";
import { makeWorkload } from "./workloads.mjs";

const SAMPLE_MS = 20; // faster runs are repeated to fill a sample
const WARMUP_MS = 150;

let peer, workload, job;

export async function time(budget = SAMPLE_MS) {
  const start = performance.now();
  let runs = 0,
    elapsed;
  do {
    const pending = job.run();
    if (pending) await pending;
    runs++;
    elapsed = performance.now() - start;
  } while (elapsed < budget);
  return elapsed / runs;
}

export async function init(name) {
  peer = PEERS.find((candidate) => candidate.name === name);
  const gpu = (await navigator.gpu?.requestAdapter())?.info;
  return { ...(await peer.init?.()), adapter: gpu && `${gpu.vendor} ${gpu.architecture}` };
}

/** Returns the peer's ways of doing this workload. */
export function load(spec) {
  workload = makeWorkload(spec);
  if (workload.layers && !peer.dense) return [];
  return peer.ways?.(workload) ?? ["default"];
}

/** Resolves to the time taken, or to null if the way is unsupported. */
export async function prepare(way) {
  await dispose();
  const start = performance.now();
  job = await peer.prepare(workload, way);
  return job ? performance.now() - start : null;
}

export async function warmUp() {
  const warmMs = await time(WARMUP_MS);
  return warmMs > WARMUP_MS ? warmMs : Math.min(warmMs, await time());
}

export const verify = async () => (peer.unchecked ? null : check(workload, await job.read()));

export async function dispose() {
  await job?.dispose();
  job = null;
}

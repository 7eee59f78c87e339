// Runs the cases, and records where they really ran. Works in Node, Deno and browsers.
import { runCases } from "./run.mjs";

async function runInShards(strew, cases, options, shards) {
  const cut = (i) => Math.floor((i * cases.length) / shards);
  const slices = Array.from({ length: shards }, (_, i) => cases.slice(cut(i), cut(i + 1)));
  const reports = await Promise.all(slices.map((slice) => runCases(strew, slice, options)));
  return {
    passed: reports.reduce((sum, { passed }) => sum + passed, 0),
    failures: reports.flatMap(({ failures }) => failures),
    unchecked: reports.flatMap(({ unchecked }) => unchecked),
  };
}

/**
 * Resolves to `passed`, `failures` and `unchecked`, the back end and threads of such an engine, and the GPU submissions made.
 * `shards` is how many runs share the cases, at the same time.
 */
export async function runWitnessed(strew, cases, { mode, ...options }, shards = 1) {
  const probe = await strew.createEngine(options);
  const { backend, threads } = probe;
  probe.dispose();

  const queue = globalThis.GPUQueue?.prototype ?? {};
  const { submit } = queue;
  let submissions = 0;
  queue.submit = function (...args) {
    submissions++;
    return submit.apply(this, args);
  };
  try {
    const report = await runInShards(strew, cases, { mode, ...options }, shards);
    return { ...report, backend, threads, submissions };
  } finally {
    queue.submit = submit;
  }
}

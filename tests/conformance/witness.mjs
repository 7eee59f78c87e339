// Runs the cases, and records where they really ran. Works in Node, Deno and browsers.
import { runCases } from "./run.mjs";

/** Resolves to `runCases`' report, with the back end and threads of such an engine, and the GPU submissions made. */
export async function runWitnessed(strew, cases, { mode, ...options }) {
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
    const report = await runCases(strew, cases, { mode, ...options });
    return { ...report, backend, threads, submissions };
  } finally {
    queue.submit = submit;
  }
}

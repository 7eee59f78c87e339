// A worker fails in the middle of a job. The call must still be right, and so must later ones.
import assert from "node:assert/strict";
import { once } from "node:events";
import threads from "node:worker_threads";

const [STRUCK, RELEASED] = [0, 1];
const [NODES, EDGES, WIDTH] = [5000, 100_000, 16];

/** Has strew's next worker meet `fate`. See saboteur.mjs. */
function sabotage(fate) {
  const { Worker } = threads;
  const victim = { flags: new Int32Array(new SharedArrayBuffer(8)) };
  threads.Worker = function Saboteur(script, options) {
    threads.Worker = Worker;
    const workerData = { script: `${script}`, fate, flags: victim.flags };
    victim.worker = new Worker(new URL("saboteur.mjs", import.meta.url), { ...options, workerData });
    return victim.worker;
  };
  return victim;
}

const ends = (step) => Int32Array.from({ length: EDGES }, (_, e) => (e * step) % NODES);
const rows = (count) => ({ data: new Float32Array(count * WIDTH).map((_, i) => i % 13), shape: [count, WIDTH] });

/** The first adds to its output in memory and the second changes it in place, so a task cannot simply be repeated. */
const CALLS = {
  aggregate: (engine, graph) => engine.aggregate(graph, rows(NODES), { edge: rows(EDGES), reduce: "mean" }),
  softmax: (engine, graph) => engine.edgeSoftmax(graph, rows(EDGES)),
};

async function answerOf(engine, op) {
  const result = engine.scope(() => CALLS[op](engine, engine.graph({ src: ends(7), dst: ends(11), numNodes: NODES })));
  const { data } = await result.read();
  result.dispose();
  return data;
}

async function survive(strew, fate, op, afterwards) {
  const victim = sabotage(fate);
  const engine = await strew.createEngine({ backend: "wasm", threads: 2 });
  assert.equal(engine.threads, 2);
  const expected = await answerOf(await strew.createEngine({ backend: "wasm", threads: 1 }), op);
  // On a busy machine the worker may miss a whole job.
  for (let round = 0; !Atomics.load(victim.flags, STRUCK); round++) {
    assert.ok(round < 500, "the worker never took a task");
    assert.deepEqual(await answerOf(engine, op), expected);
  }
  await afterwards?.(engine, victim);
  assert.deepEqual(await answerOf(engine, op), expected);
  assert.equal(engine.memory().bytes, 0);

  const next = await strew.createEngine({ backend: "wasm", threads: 2 });
  assert.equal(next.threads, 2);
  assert.deepEqual(await answerOf(next, op), expected);
}

/** Fills whatever memory has been freed with new tensors, and lets the stalled worker finish its task. */
async function wakeAmongNewTensors(engine, { flags, worker }) {
  const data = new Float32Array(4096).fill(7);
  const tensors = Array.from({ length: 4000 }, () => engine.tensor(data));
  worker.ref();
  Atomics.store(flags, RELEASED, 1);
  Atomics.notify(flags, RELEASED);
  await once(worker, "exit");
  for (const tensor of tensors) {
    assert.deepEqual((await tensor.read()).data, data);
    tensor.dispose();
  }
}

/** Seven seconds is longer than a small job would wait, and well within what this one allows. */
async function waitForLongTask(strew) {
  const { flags } = sabotage("dawdle");
  const engine = await strew.createEngine({ backend: "wasm", threads: 2 });
  const [edges, width] = [1_000_000, 512];
  const graph = engine.graph({ src: new Int32Array(edges), dst: new Int32Array(edges), numNodes: 1 });
  for (let round = 0; !Atomics.load(flags, STRUCK); round++) {
    assert.ok(round < 50, "the worker never took a task");
    const { data } = await engine.aggregate(graph, [new Array(width).fill(1)]).read();
    assert.deepEqual(data, new Float32Array(width).fill(edges));
  }
  // A worker that had been given up would be replaced now, and that would fail.
  threads.Worker = undefined;
  assert.equal((await strew.createEngine({ backend: "wasm", threads: 2 })).threads, 2);
}

export default {
  "a worker with a long task in a large job is waited for": waitForLongTask,
  "a worker traps in a reduction": (strew) => survive(strew, "trap", "aggregate"),
  "a worker traps in a softmax": (strew) => survive(strew, "trap", "softmax"),
  "a worker is killed": (strew) => survive(strew, "kill", "aggregate"),
  "a worker stalls until it is given up, and then goes on": (strew) =>
    survive(strew, "stall", "aggregate", wakeAmongNewTensors),
};

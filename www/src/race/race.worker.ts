// Times each task on each back end. The page cancels a race by ending this worker.
import { expose } from "comlink";
import { createEngine, type Engine, type EngineOptions } from "strew";
import { detailOf, whyOneThread } from "../compute/backend";
import type { Floats } from "../compute/recipes";
import { read } from "../compute/tensors";
import { time } from "../compute/timing";
import { messageOf } from "../format";
import { describeMachine } from "./machine";
import { preparePlain } from "./plain";
import { generate, type Problem, type RaceSize, TASKS, type Task } from "./problem";
import { raceAttention, raceScatter, raceSum } from "./recipes";
import { type Entry, largestDifference, type RaceResults, TOLERANCE } from "./results";

const CONTESTANTS: [name: string, options: EngineOptions][] = [
  ["WebAssembly", { backend: "wasm", threads: 1 }],
  ["WebAssembly threads", { backend: "wasm", threads: "auto" }],
  ["WebGPU", { backend: "webgpu" }],
];

const WRONG = { reason: "Its result differs from plain JavaScript's.", wrong: true };

/** Copies in what a task needs, and gives the call that is timed. */
function prepare(engine: Engine, problem: Problem, task: Task): () => Floats {
  const { src, dst, numNodes, width } = problem;
  const rowsOf = (data: Float32Array): Floats => engine.tensor(data, { shape: [data.length / width, width] });
  if (task === "scatter") {
    const rows = rowsOf(problem.rows);
    return () => raceScatter(engine, rows, problem.index, numNodes);
  }
  const [graph, x] = [engine.graph({ src, dst, numNodes }), rowsOf(problem.x)];
  if (task === "sum") return () => raceSum(engine, graph, x);
  const [source, target] = [engine.tensor(problem.source), engine.tensor(problem.target)];
  return () => raceAttention(engine, graph, x, source, target);
}

async function raceEngine(engine: Engine, problem: Problem, task: Task, expected: Float32Array) {
  const start = performance.now();
  const call = prepare(engine, problem, task);
  const actual = await read(call());
  const firstMs = performance.now() - start;

  const difference = largestDifference(actual, expected);
  if (!(difference <= TOLERANCE)) return { difference };
  const ms = await time((times) => {
    for (let i = 0; i < times; i++) call().dispose();
    return engine.sync();
  });
  return { timing: { ms, firstMs }, difference };
}

async function runHeat(problem: Problem, task: Task, begin: (name: string) => void) {
  begin("plain JavaScript");
  const start = performance.now();
  const plain = preparePlain(problem, task);
  const expected = plain();
  const firstMs = performance.now() - start;
  const ms = await time((times) => {
    for (let i = 0; i < times; i++) plain();
  });

  const entries: Entry[] = [];
  let difference = 0;
  for (const [name, options] of CONTESTANTS) {
    begin(name);
    let engine: Engine | undefined;
    try {
      engine = await createEngine(options);
      if (options.threads === "auto" && engine.threads === 1) throw new Error(whyOneThread());
      const result = await raceEngine(engine, problem, task, expected);
      const { timing } = result;
      if (timing) difference = Math.max(difference, result.difference);
      entries.push({ name, detail: detailOf(engine), ...(timing ? { timing } : WRONG) });
    } catch (error) {
      entries.push({ name, detail: engine?.device ? detailOf(engine) : "", reason: messageOf(error) });
    } finally {
      engine?.dispose();
    }
  }
  const confirmed = entries.some((entry) => "timing" in entry);
  const outcome = confirmed ? { timing: { ms, firstMs } } : { reason: "No other result confirms it." };
  entries.unshift({ name: "Plain JavaScript", detail: "typed arrays, 1 thread", ...outcome });
  return { task, entries, difference };
}

async function race(size: RaceSize, report: (stage: string, share: number) => void): Promise<RaceResults> {
  const tasks = Object.keys(TASKS) as Task[];
  const stages = 1 + tasks.length * (CONTESTANTS.length + 1);
  report("Generating the graph", 0);
  const problem = generate(size);
  const heats = [];
  let stage = 0;
  for (const task of tasks)
    heats.push(await runHeat(problem, task, (name) => report(`${TASKS[task]}: ${name}`, ++stage / stages)));
  const difference = Math.max(...heats.map((heat) => heat.difference));
  return { ...size, heats, difference, machine: await describeMachine() };
}

export type RaceApi = { race: typeof race };
expose({ race });

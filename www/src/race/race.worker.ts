// Times one neighbour sum on each back end. The page cancels a race by ending this worker.
import { expose } from "comlink";
import { median } from "d3-array";
import { createEngine, type Engine, type EngineOptions } from "strew";
import { detailOf, whyOneThread } from "../compute/backend";
import { read } from "../compute/tensors";
import { messageOf } from "../format";
import { preparePlain } from "./plain";
import { generate, type Problem, type RaceSize } from "./problem";
import { type Entry, largestDifference, type RaceResults, TOLERANCE } from "./results";

const CONTESTANTS: [name: string, options: EngineOptions][] = [
  ["WebAssembly", { backend: "wasm", threads: 1 }],
  ["WebAssembly threads", { backend: "wasm", threads: "auto" }],
  ["WebGPU", { backend: "webgpu" }],
];
/** Browsers blur their clocks, so a sample repeats the sum until it lasts this long. */
const SAMPLE_MS = 30;
const SAMPLES = 5;

/** The median time of one repeat. The samples that find the number of repeats also warm the code up. */
async function time(repeat: (times: number) => unknown): Promise<number> {
  const sample = async (times: number): Promise<number> => {
    const start = performance.now();
    await repeat(times);
    return performance.now() - start;
  };
  let times = 1;
  while ((await sample(times)) < SAMPLE_MS) times *= 2;
  const samples: number[] = [];
  while (samples.length < SAMPLES) samples.push((await sample(times)) / times);
  return median(samples) as number;
}

async function raceEngine(engine: Engine, problem: Problem, expected: Float32Array) {
  const { src, dst, numNodes, width } = problem;
  const start = performance.now();
  const graph = engine.graph({ src, dst, numNodes });
  const x = engine.tensor(problem.x, { shape: [numNodes, width] });
  const [reading] = engine.scope(() => [read(engine.aggregate(graph, x))] as const);
  const actual = await reading;
  const firstMs = performance.now() - start;

  const difference = largestDifference(actual, expected);
  if (!(difference <= TOLERANCE)) throw new Error("Its result differs from plain JavaScript's.");
  const ms = await time((times) => {
    for (let i = 0; i < times; i++) engine.aggregate(graph, x).dispose();
    return engine.sync();
  });
  return { timing: { ms, firstMs }, difference };
}

async function race(size: RaceSize, report: (stage: string, share: number) => void): Promise<RaceResults> {
  const stages = CONTESTANTS.length + 2;
  report("Generating the graph", 0);
  const problem = generate(size);

  report("Plain JavaScript", 1 / stages);
  const start = performance.now();
  const plain = preparePlain(problem);
  const expected = plain();
  const firstMs = performance.now() - start;
  const ms = await time((times) => {
    for (let i = 0; i < times; i++) plain();
  });

  const entries: Entry[] = [];
  let difference = 0;
  for (const [name, options] of CONTESTANTS) {
    report(name, (entries.length + 2) / stages);
    let engine: Engine | undefined;
    try {
      engine = await createEngine(options);
      if (options.threads === "auto" && engine.threads === 1) throw new Error(whyOneThread());
      const result = await raceEngine(engine, problem, expected);
      difference = Math.max(difference, result.difference);
      entries.push({ name, detail: detailOf(engine), timing: result.timing });
    } catch (error) {
      entries.push({ name, detail: engine?.device ? detailOf(engine) : "", reason: messageOf(error) });
    } finally {
      engine?.dispose();
    }
  }
  const confirmed = entries.some((entry) => "timing" in entry);
  const outcome = confirmed ? { timing: { ms, firstMs } } : { reason: "No other result confirms it." };
  entries.unshift({ name: "Plain JavaScript", detail: "typed arrays, 1 thread", ...outcome });
  return { ...size, entries, difference };
}

export type RaceApi = { race: typeof race };
expose({ race });

// Repeats a round, and records what the page shows of each.
import { range } from "d3-array";
import type { Engine, Tensor } from "strew";
import { LABELS, type Process, ROUNDS } from "./processes";
import { blur, type Floats, pagerank, spread } from "./recipes";
import { randomFeatures, read, type Uploaded } from "./tensors";

const LEADERS = 5;
/** On the opening graph these features blur slowly enough to watch. */
const BLUR_SEED = 18;
/** Column 0 stays zero, so it is the largest exactly where no label has arrived. */
const WIDTH = LABELS.length + 1;

export interface ManyRoundsQuery {
  process: Process;
  /** Painted nodes, and their labels from 1. */
  paint: Map<number, number>;
}

/** The state after one round. */
export interface Frame {
  /** For each watched node: its rank, its feature, or the strength of its leading label. */
  values: Float32Array;
  /** For each watched node: its leading label from 1, or 0 for none. */
  labels?: Int32Array;
  /** How many nodes each label leads in, after the number with none. */
  tally?: Float32Array;
  /** The nodes of the highest rank. */
  leaders?: { node: number; value: number }[];
  /** What is plotted: nodes reached, rank moved, or the features' standard deviation. */
  measure: number;
}

export interface ManyRounds extends ManyRoundsQuery {
  frames: Frame[];
}

interface Observed {
  values: Floats;
  measure: Floats;
  labels?: Tensor<"int32">;
  tally?: Floats;
}

interface Run {
  start: Floats;
  step(x: Floats): Floats;
  observe(x: Floats, before: Floats): Observed;
}

function labelRun(uploaded: Uploaded, { paint }: ManyRoundsQuery): Run {
  const { engine, graph } = uploaded;
  const painted = Int32Array.from(paint.keys());
  const rows = [...paint.values()].flatMap((label) => range(WIDTH).map((column) => Number(column === label)));
  const labels = { data: Float32Array.from(rows), shape: [paint.size, WIDTH] };
  const ones = new Float32Array(graph.numDst).fill(1);
  return {
    start: engine.scatter(labels, painted, { size: graph.numDst }),
    step: (x) => spread({ ...uploaded, x }, engine.index(painted), engine.tensor(labels)),
    observe(x) {
      const { values, arg } = engine.segmentArg(x, [0, WIDTH], { axis: 1, reduce: "max" });
      const leading = arg.reshape([-1]);
      const tally = engine.scatter(ones, leading, { size: WIDTH });
      const measure = engine.gather(engine.segmentReduce(tally, [0, 1, WIDTH]), [1]);
      return { values: values.reshape([-1]), labels: leading, tally, measure };
    },
  };
}

function rankRun(uploaded: Uploaded): Run {
  const { engine, graph } = uploaded;
  return {
    start: engine.tensor(new Float32Array(graph.numDst).fill(1 / graph.numDst)),
    step: (x) => pagerank({ ...uploaded, x }),
    observe(x, before) {
      const gained = engine.activate(engine.elementwise(x, before, { op: "sub" }), { activation: "relu" });
      return { values: x, measure: engine.segmentReduce(gained, [0, graph.numDst]) };
    },
  };
}

function blurRun(uploaded: Uploaded): Run {
  const { engine, graph } = uploaded;
  return {
    start: engine.tensor(randomFeatures(graph.numDst, BLUR_SEED)),
    step: (x) => blur({ ...uploaded, x }),
    observe: (x) => ({
      values: x,
      measure: engine.segmentReduce(x, [0, graph.numDst], { reduce: "std", correction: 0 }),
    }),
  };
}

const RUNS: Record<Process, (uploaded: Uploaded, query: ManyRoundsQuery) => Run> = {
  spread: labelRun,
  pagerank: rankRun,
  blur: blurRun,
};

function leadersOf(values: Float32Array): Frame["leaders"] {
  const leaders: { node: number; value: number }[] = [];
  values.forEach((value, node) => {
    if (value <= (leaders[LEADERS - 1]?.value ?? Number.NEGATIVE_INFINITY)) return;
    leaders.push({ node, value });
    leaders.sort((a, b) => b.value - a.value).splice(LEADERS);
  });
  return leaders;
}

async function record(engine: Engine, seen: Observed, watched: Tensor, ranked: boolean): Promise<Frame> {
  const [values, labels, tally, measure, all] = await Promise.all([
    read(engine.gather(seen.values, watched)),
    seen.labels && read(engine.gather(seen.labels, watched)),
    seen.tally && read(seen.tally),
    read(seen.measure),
    ranked && read(seen.values),
  ]);
  return { values, labels, tally, measure: measure[0] as number, leaders: all ? leadersOf(all) : undefined };
}

/** The frames of rounds `first` to `last`, for the `nodes` given. The whole graph is computed. */
async function framesOf(uploaded: Uploaded, query: ManyRoundsQuery, nodes: Int32Array, first: number, last: number) {
  const { engine } = uploaded;
  const run = RUNS[query.process](uploaded, query);
  const watched = engine.index(nodes);
  const frames: Promise<Frame>[] = [];
  let x = run.start;
  try {
    for (let round = 0; round <= last; round++) {
      const before = x;
      if (round > 0) x = engine.scope(() => run.step(before));
      engine.scope(() => {
        if (round >= first) frames.push(record(engine, run.observe(x, before), watched, query.process === "pagerank"));
      });
      if (round > 0) before.dispose();
      // Waiting on a large graph keeps its rounds from all being in memory at once.
      if (uploaded.graph.numDst > 100_000) await frames.at(-1);
    }
    return await Promise.all(frames);
  } finally {
    x.dispose();
    watched.dispose();
  }
}

export async function manyRounds(uploaded: Uploaded, query: ManyRoundsQuery, drawn: Int32Array): Promise<ManyRounds> {
  return { ...query, frames: await framesOf(uploaded, query, drawn, 0, ROUNDS) };
}

/** One round's frame, for every node. */
export async function wholeFrame(uploaded: Uploaded, query: ManyRoundsQuery, round: number): Promise<Frame> {
  const [frame] = await framesOf(uploaded, query, Int32Array.from(range(uploaded.graph.numDst)), round, round);
  return frame as Frame;
}

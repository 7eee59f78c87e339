// Repeats a round, and records what the page shows of each.
import { range } from "d3-array";
import type { Engine, Tensor } from "strew";
import { BLUR_SEED, type Process, paintRows, ROUNDS, WIDTH } from "./processes";
import { blur, type Floats, pagerank, spread } from "./recipes";
import { randomFeatures, read, type Uploaded } from "./tensors";

const LEADERS = 5;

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
  tally?: Int32Array;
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
  measure: Tensor;
  labels?: Tensor<"int32">;
  tally?: Tensor<"int32">;
}

interface Run {
  start: Floats;
  step(x: Floats): Floats;
  observe(x: Floats, before: Floats): Observed;
}

function labelRun(uploaded: Uploaded, query: ManyRoundsQuery): Run {
  const { engine, graph } = uploaded;
  const painted = Int32Array.from(query.paint.keys());
  const labels = { data: Float32Array.from(paintRows(query.paint).flat()), shape: [painted.length, WIDTH] };
  return {
    start: engine.scatter(labels, painted, { size: graph.numDst }),
    step: (x) => spread({ ...uploaded, x }, engine.index(painted), engine.tensor(labels)),
    observe(x) {
      const { values, arg } = engine.reduceArg(x, { axis: 1, reduce: "max" });
      const tally = engine.bincount(arg, { size: WIDTH });
      return { values, labels: arg, tally, measure: tally.slice({ start: 1 }).sum() };
    },
  };
}

function rankRun(uploaded: Uploaded): Run {
  const { engine, graph } = uploaded;
  return {
    start: engine.full([graph.numDst], 1 / graph.numDst),
    step: (x) => pagerank({ ...uploaded, x }),
    observe: (x, before) => ({ values: x, measure: x.sub(before).relu().sum() }),
  };
}

function blurRun(uploaded: Uploaded): Run {
  const { engine, graph } = uploaded;
  return {
    start: engine.tensor(randomFeatures(graph.numDst, BLUR_SEED)),
    step: (x) => blur({ ...uploaded, x }),
    observe: (x) => ({ values: x, measure: x.std({ correction: 0 }) }),
  };
}

const RUNS: Record<Process, (uploaded: Uploaded, query: ManyRoundsQuery) => Run> = {
  spread: labelRun,
  pagerank: rankRun,
  blur: blurRun,
};

async function record(engine: Engine, seen: Observed, watched: Tensor, ranked: boolean): Promise<Frame> {
  const top = ranked ? engine.topK(seen.values, { k: Math.min(LEADERS, seen.values.shape[0] as number) }) : undefined;
  const [values, labels, tally, measure, nodes, ranks] = await Promise.all([
    read(seen.values.gather(watched)),
    seen.labels && read(seen.labels.gather(watched)),
    seen.tally && read(seen.tally),
    seen.measure.item(),
    top && read(top.arg),
    top && read(top.values),
  ]);
  const leaders = nodes && Array.from(nodes, (node, i) => ({ node, value: ranks?.[i] as number }));
  return { values, labels, tally, measure: Number(measure), leaders };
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

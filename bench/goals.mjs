// The speed targets and scaling rules, and how results are held against them.
import { GRAPHS } from "./workloads.mjs";

// Those that are usually fastest come first, so that a Race can give up on the others early.
const CPU_PEERS = ["js", "js-csr", "ort-wasm-1t", "tfjs-wasm-1t", "jax-wasm"];
const DENSE_PEERS = ["ort-wasm-1t", "tfjs-wasm-1t"];

// speedup[op][F]: how many times faster `ours` must be than the fastest correct one of `against`.
const TARGETS = [
  {
    ours: "strew-1t",
    against: CPU_PEERS,
    graph: "arxiv",
    speedup: {
      aggregate: { 1: 1, 16: 4, 64: 3 },
      gather: { 1: 1, 16: 2.5, 64: 2.5 },
      "scatter-sum": { 1: 1, 16: 2, 64: 2 },
      "scatter-max": { 1: 1, 16: 2, 64: 1.5 },
      "segment-sum": { 1: 1, 16: 1.8, 64: 1 }, // at 64, TensorFlow.js is itself near memcpy
      softmax: { 4: 4 },
      "scatter-elements": { 16: 1.5 },
    },
  },
  {
    ours: "strew-mt",
    against: ["strew-1t"],
    graph: "arxiv",
    speedup: { aggregate: { 64: 1.5 }, "scatter-sum": { 64: 1.5 }, gather: { 64: 1.6 }, softmax: { 4: 1.6 } },
  },
  { ours: "strew-call", against: ["js"], graph: "arxiv", speedup: { aggregate: { 16: 2, 64: 2 } } },
  { ours: "strew-1t", against: CPU_PEERS, graph: "small", speedup: { aggregate: { 16: 6 }, "scatter-sum": { 16: 3 } } },
  { ours: "strew-1t", against: DENSE_PEERS, graph: "small", speedup: { linear: { 16: 0.8, 64: 0.8 }, gcn: { 16: 1 } } },
];

const BACK_ENDS = ["strew-1t", "strew-webgpu"];
const MAX_STAR_SLOWDOWN = 2;
// Room for the index, its sort and a pooled copy or two. An edges × features array would take 256 bytes an edge.
const MAX_BYTES_PER_EDGE = 48;

export const SPEED_GOALS = TARGETS.flatMap(({ speedup, ...rest }) =>
  Object.entries(speedup).flatMap(([op, widths]) =>
    Object.entries(widths).map(([F, target]) => ({ ...rest, op, F: Number(F), target })),
  ),
);

export const STAR_GOALS = ["aggregate", "scatter-sum"].map((op) => ({ ours: "strew-1t", graph: "star", op, F: 16 }));

export const MEMORY_GOALS = BACK_ENDS.map((ours) => ({ ours, graph: "arxiv10", op: "aggregate", F: 64 }));

export const isCase = (row, { graph, op, F }) => row.graph === graph && row.op === op && row.F === F;

/** `ratio` is NaN unless strew was right, and every listed peer was tried. */
export function standing({ results }, goal) {
  const rows = results.filter((row) => isCase(row, goal));
  const correct = rows.filter(({ status }) => status === "ok");
  const own = correct.find(({ peer }) => peer === goal.ours);
  const [best] = correct.filter(({ peer }) => goal.against.includes(peer)).sort((a, b) => a.ms - b.ms);
  const untried = goal.against.filter((name) => !rows.some(({ peer }) => peer === name));
  return { own, best, untried, ratio: own && best && untried.length === 0 ? best.ms / own.ms : NaN };
}

function judgeSpeed(report, goal) {
  const { best, untried, ratio } = standing(report, goal);
  const missing = untried.length > 0 ? `not measured for ${untried.join(", ")}` : "no correct result";
  const figure = Number.isNaN(ratio) ? missing : `${ratio.toFixed(2)}x ${best.peer}`;
  return { met: ratio >= goal.target, figure, rule: `at least ${goal.target}x` };
}

function judgeStar({ results }, goal) {
  const [star, uniform] = ["star", "uniform"].map(
    (graph) => results.find((row) => isCase(row, { ...goal, graph }) && row.peer === goal.ours)?.ms / GRAPHS[graph].E,
  );
  const ratio = star / uniform;
  const figure = Number.isNaN(ratio) ? "no correct result" : `${ratio.toFixed(2)}x the uniform graph's time per edge`;
  return { met: ratio <= MAX_STAR_SLOWDOWN, figure, rule: `at most ${MAX_STAR_SLOWDOWN}x` };
}

function judgeMemory({ memory = [] }, goal) {
  const { N, E } = GRAPHS[goal.graph];
  const { peakBytes, error = "not measured" } = memory.find((row) => isCase(row, goal) && row.peer === goal.ours) ?? {};
  // x and the result, then src, dst and the weights.
  const perEdge = (peakBytes - 4 * (2 * N * goal.F + 3 * E)) / E;
  const figure = peakBytes
    ? `peak ${(peakBytes / 1e6).toFixed(0)} MB: inputs, output and ${perEdge.toFixed(1)} bytes an edge`
    : error;
  return { met: perEdge <= MAX_BYTES_PER_EDGE, figure, rule: `at most ${MAX_BYTES_PER_EDGE}` };
}

export const judgeScaling = (report) => [
  ...STAR_GOALS.map((goal) => ({ ...goal, ...judgeStar(report, goal) })),
  ...MEMORY_GOALS.map((goal) => ({ ...goal, ...judgeMemory(report, goal) })),
];

/** Prints a line for each goal that `isChosen`, and returns whether all of them are met. */
export function printVerdicts(report, isChosen = () => true) {
  const all = [...SPEED_GOALS.map((goal) => ({ ...goal, ...judgeSpeed(report, goal) })), ...judgeScaling(report)];
  const verdicts = all.filter(isChosen);
  for (const { met, ours, graph, op, F, figure, rule } of verdicts) {
    console.log(`${met ? "ok  " : "MISS"} ${ours} ${graph} ${op} F=${F}: ${figure} (${rule})`);
  }
  const count = verdicts.filter(({ met }) => met).length;
  const leftOut = all.length - verdicts.length;
  console.log(`${count} of ${verdicts.length} targets met${leftOut ? `; the filters left out ${leftOut}` : ""}`);
  return count > 0 && count === verdicts.length;
}

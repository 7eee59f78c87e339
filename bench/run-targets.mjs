// npm run bench:targets -- [--graph ...] [--ops ...] [--features ...] [--peers strew-1t,...] [--samples 7] [--out FILE]
// Measures what the targets need, and exits 1 on a miss. The filters choose targets, and --peers chooses them by
// strew's side; a chosen case always runs every peer that has a part in it. Results are saved in FILE as they come,
// and after a run with filters it keeps those of the other cases.
import { existsSync } from "node:fs";
import { isCase, MEMORY_GOALS, printVerdicts, SPEED_GOALS, STAR_GOALS } from "./goals.mjs";
import { measureMemory } from "./memory.mjs";
import { readOptions } from "./options.mjs";
import { Race } from "./race.mjs";
import { merge, readResults, TARGETS_FILE, writeResults } from "./results.mjs";
import { withSession } from "./session.mjs";

const options = readOptions({ out: TARGETS_FILE });
const isChosen = ({ ours, graph, op, F }) =>
  options.peers.includes(ours) &&
  options.graph.includes(graph) &&
  options.ops.includes(op) &&
  options.features.includes(F);

const isWhole = [...SPEED_GOALS, ...STAR_GOALS, ...MEMORY_GOALS].every(isChosen);
const earlier = !isWhole && existsSync(options.out) ? readResults([options.out]) : {};
const save = (report) => writeResults(options.out, merge(earlier, report));

/** The chosen cases, each once, with the peers of all its goals. */
function casesOf(goals) {
  const firsts = goals.filter(isChosen).filter((goal, i, all) => all.findIndex((other) => isCase(other, goal)) === i);
  return firsts.map(({ graph, op, F }) => {
    const sides = goals
      .filter((goal) => isCase(goal, { graph, op, F }))
      .flatMap(({ ours, against = [] }) => [ours, ...against]);
    return { spec: { graph, op, F }, peers: [...new Set(sides)] };
  });
}

const races = new Map();
function raceFor({ graph, op }) {
  const race = races.get(`${graph} ${op}`) ?? new Race();
  races.set(`${graph} ${op}`, race);
  race.nextWidth();
  // `js` is also a target's only yardstick. It is the first peer to run, so the race never cuts it short.
  return (peer) => (peer.startsWith("strew") || peer === "memcpy" ? undefined : race);
}

const report = await withSession(options, async (time, report) => {
  for (const { spec, peers } of casesOf(SPEED_GOALS)) {
    await time(spec, spec.graph === "arxiv" ? [...peers, "memcpy"] : peers, raceFor(spec));
    save(report);
  }
  for (const { spec, peers } of casesOf(STAR_GOALS)) {
    for (const graph of ["star", "uniform"]) await time({ ...spec, graph }, peers);
    save(report);
  }
});
report.memory = [];
for (const goal of MEMORY_GOALS.filter(isChosen)) {
  report.memory.push(await measureMemory(goal));
  save(report);
}

console.log();
process.exitCode = printVerdicts(report, isChosen) ? 0 : 1;

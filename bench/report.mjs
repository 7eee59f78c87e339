// npm run bench:report -- [results.json...]
// Draws the charts of docs/performance.md, and rewrites its tables of results.
import { writeFileSync } from "node:fs";
import { inRoot } from "../scripts/lib/paths.mjs";
import { drawChart } from "./chart.mjs";
import { isCase, judgeScaling, SPEED_GOALS, standing } from "./goals.mjs";
import { fillIn, table } from "./markdown.mjs";
import { reportModels } from "./models/report.mjs";
import { readResults } from "./results.mjs";

const report = readResults(process.argv.slice(2));
const TITLES = {
  "strew-1t": "One thread",
  "strew-mt": "All threads",
  "strew-call": "One call",
  "strew-webgpu": "WebGPU",
};

const time = (row) => (row?.ms ? `${Number(row.ms.toPrecision(3))}` : "");

const standings = SPEED_GOALS.map((goal) => ({
  ...goal,
  ...standing(report, goal),
  title: `${TITLES[goal.ours]}, ${goal.graph} graph`,
}));
const groups = [...new Set(standings.map(({ title }) => title))].map((title) => ({
  title,
  rows: standings.filter((row) => row.title === title),
}));

function speedTable({ title, rows }) {
  const hasCopy = rows[0].graph === "arxiv";
  const head = [
    "Op",
    "Features",
    "strew, ms",
    "Against",
    "ms",
    "Speed-up",
    "Target",
    ...(hasCopy ? ["memcpy, ms"] : []),
  ];
  const cells = rows.map((row) => [
    row.op,
    row.F,
    time(row.own),
    row.best?.peer ?? "",
    time(row.best),
    Number.isNaN(row.ratio) ? "not measured" : `${row.ratio.toFixed(2)}×`,
    `${row.target}×${row.ratio < row.target ? ", **missed**" : ""}`,
    ...(hasCopy ? [time(report.results.find((other) => other.peer === "memcpy" && isCase(other, row)))] : []),
  ]);
  return `### ${title}\n\n${table(head, cells)}`;
}

const scaling = judgeScaling(report).map(({ ours, graph, op, F, figure, rule, met }) => [
  TITLES[ours],
  graph,
  op,
  F,
  figure,
  `${rule}${met ? "" : ", **missed**"}`,
]);
const markdown = [
  `Measured on ${report.cpu} (${report.cores} cores), in Chromium ${Object.values(report.peers)[0].browser}.`,
  ...groups.map(speedTable),
  `### Scaling\n\n${table(["Back end", "Graph", "Op", "Features", "Result", "Rule"], scaling)}`,
].join("\n\n");

const bars = ({ title, rows }) => ({
  title,
  bars: rows
    .filter(({ ratio }) => ratio > 0)
    .map(({ op, F, ratio, best }) => ({ label: `${op}, ${F}`, ratio, note: best.peer })),
});
writeFileSync(
  inRoot("docs/performance.svg"),
  drawChart(
    "Times faster than what is named beside each bar, by op and features",
    groups.map(bars).filter((group) => group.bars.length > 0),
  ),
);

fillIn("results", markdown);
reportModels();

// The table and the chart of the whole models, from results/models.json.
import { readFileSync, writeFileSync } from "node:fs";
import { inRoot } from "../../scripts/lib/paths.mjs";
import { drawChart } from "../chart.mjs";
import { fillIn, table } from "../markdown.mjs";
import { TARGETS } from "./targets.mjs";

const TITLES = { layers: "Layers or plain ops", onnx: "From the export", gradient: "Gradient" };

function cell({ model, way, ms, mb, peerMs }) {
  const [speed, most] = TARGETS[way](model);
  const missed = [peerMs / ms < speed && `${speed}×`, mb > most && `${most} MB`].filter(Boolean);
  return `${(peerMs / ms).toFixed(1)}×, ${mb.toFixed(0)} MB${missed.length > 0 ? `; **missed** ${missed.join(", ")}` : ""}`;
}

export function reportModels() {
  const { cpu, node, nodes, edges, results } = JSON.parse(readFileSync(inRoot("bench/results/models.json"), "utf8"));
  const ofWay = (way) => results.filter((result) => result.way === way);
  const rows = ofWay("layers").map(({ model, peerMs, peerMb }) => [
    model,
    `${peerMs.toFixed(0)} ms, ${peerMb.toFixed(0)} MB`,
    ...Object.keys(TITLES).map((way) => cell(ofWay(way).find((result) => result.model === model))),
  ]);
  const sizes = `${nodes.toLocaleString("en")} nodes, ${edges.toLocaleString("en")} edges and 64 features`;
  const head = ["Model", "onnxruntime-web", ...Object.values(TITLES)];
  fillIn("models", `Two layers on ${sizes}. Measured on ${cpu}, in Node ${node}.\n\n${table(head, rows)}`);

  const bar = ({ model, ms, peerMs }) => ({ label: model, ratio: peerMs / ms, note: `${ms.toFixed(0)} ms` });
  const groups = ["layers", "onnx"].map((way) => ({ title: TITLES[way], bars: ofWay(way).map(bar) }));
  writeFileSync(inRoot("docs/models.svg"), drawChart("Times faster than onnxruntime-web, on one thread", groups));
}

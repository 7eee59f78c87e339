import { readEdgeList } from "./edge-list";
import { readMatrixMarket } from "./matrix-market";
import { readNodeLink } from "./node-link";
import { decode, lineAt } from "./text";
import { type Choices, type Progress, ReadError, type Reading } from "./types";
import { readXml } from "./xml";

/** Formats that would pass for an edge list, and give nonsense. */
const FOREIGN: [RegExp, string][] = [
  [/^\*vertices\s+\d/im, "Pajek"],
  [/^\s*graph\s*\[\s*$/m, "GML"],
  [/^\s*(?:strict\s+)?(?:di)?graph\b[^\n,;]*\{/m, "Graphviz DOT"],
  [/^p (?:sp|edge|col|max) \d+ \d+/m, "DIMACS"],
];

function readText(text: string, choices: Choices, progress: Progress): Reading {
  const head = text.trimStart().slice(0, 4096);
  if (head === "") throw new ReadError(null, "The file is empty.");
  if (/^%+MatrixMarket/i.test(head)) return readMatrixMarket(text, progress);
  if (/^<(?:[?!]|(?:\w+:)?(?:graphml|gexf|html|svg)\b)/.test(head)) return readXml(text, progress);
  if (/^(?:\/\/.*\s+|\/\*[\s\S]*?\*\/\s*)*(?:\{|\[\s*[[\]{])/.test(head)) return readNodeLink(text);
  for (const [pattern, format] of FOREIGN) {
    const match = pattern.exec(text.slice(0, 4096));
    if (match) {
      const cause = `this is ${format}, which the page does not read. Save it as GraphML or CSV.`;
      throw new ReadError(lineAt(text, match.index), cause);
    }
  }
  return readEdgeList(text, choices, progress);
}

/** Reads a graph file of any supported format, which it tells by content. Throws ReadError. */
export function readGraph(bytes: Uint8Array, choices: Choices = {}, progress: Progress = () => undefined): Reading {
  const reading = readText(decode(bytes), choices, progress);
  if (reading.graph.weights?.some((weight) => weight < 0)) {
    reading.notes.push("Some weights are negative, so GCN and PageRank make sense only with weights turned off.");
  }
  return reading;
}

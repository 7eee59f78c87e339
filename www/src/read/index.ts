// Tells a file's format by its content, and hands it to that format's reader.
import { readMatrixMarket } from "./matrix-market";
import { readJson } from "./node-link";
import { readTable } from "./table";
import { decode, encodingOf, lineAt } from "./text";
import { type Choices, type Progress, ReadError, type Reading } from "./types";
import { readXml } from "./xml";

const foreign = (format: string): string =>
  `this is ${format}, which the page does not read. Save it as GraphML or CSV.`;

/** Files that would pass for a table, and give nonsense. */
const REFUSED: [RegExp, string][] = [
  [
    /^version \S+git-lfs/,
    "this is a Git LFS pointer, not the file itself. Run “git lfs pull”, or download the raw file.",
  ],
  [/^\*vertices\s+\d/im, foreign("Pajek")],
  [/^\s*graph\s*\[\s*$/m, foreign("GML")],
  [/^\s*(?:strict\s+)?(?:di)?graph\b[^\n,;]*\{/m, foreign("Graphviz DOT")],
  [/^p (?:sp|edge|col|max) \d+ \d+/m, foreign("DIMACS")],
  [/^nodedef>/i, foreign("GDF")],
  [/^dl\s+n\s*=/i, foreign("UCINET DL")],
  [/^\d.*\n#\n\d+ \d/m, foreign("TGF")],
];

function readText(text: string, fileName: string, choices: Choices, progress: Progress): Reading {
  const head = text.trimStart().slice(0, 4096);
  if (head === "") throw new ReadError(null, "The file is empty.");
  if (text.includes("\0")) {
    const kind = text.startsWith("PK")
      ? "this is a zip archive or a workbook"
      : "there is a NUL byte, so this is not text, or is UTF-16 with no byte-order mark";
    throw new ReadError(lineAt(text, text.indexOf("\0")), `${kind}. Unpack it, or save it as CSV in UTF-8.`);
  }
  if (/^%+MatrixMarket/i.test(head)) return readMatrixMarket(text, progress);
  if (/^<(?:[?!]|(?:\w+:)?(?:graphml|gexf|html|svg)\b)/.test(head)) return readXml(text, progress);
  // JSON Lines are a list without its brackets and commas.
  if (/^\s*(?:\{.*\}|\[[^\]\n]*\])\s*\n\s*[{[]/.test(text))
    return readJson(`[${text.replace(/(?<=[}\]])(?=\s*\n\s*[{[])/g, ",")}]`);
  if (/^(?:\/\/.*\s+|\/\*[\s\S]*?\*\/\s*)*(?:\{|\[\s*[[\]{])/.test(head)) return readJson(text);
  for (const [pattern, cause] of REFUSED) {
    const match = pattern.exec(text.slice(0, 4096));
    if (match) throw new ReadError(lineAt(text, match.index), cause);
  }
  return readTable(text, fileName, choices, progress);
}

/** Reads a graph file. Throws ReadError. If the reading's preview has doubts, the graph is only the best guess. */
export function readGraph(
  bytes: Uint8Array,
  fileName = "",
  choices: Choices = {},
  progress: Progress = () => undefined,
): Reading {
  const encoding = choices.encoding ?? encodingOf(bytes);
  const text = decode(bytes, encoding);
  const lost = text.includes("\0") ? -1 : text.indexOf("\ufffd");
  const warning = `Line ${lineAt(text, lost)} has a letter that is not ${encoding.toUpperCase()}: choose the file's encoding.`;
  let reading: Reading;
  try {
    reading = readText(text, fileName, choices, progress);
    // Names that differ only in the lost letters would become one node.
    if (lost >= 0 && !reading.preview && !choices.encoding) throw new ReadError(null, "");
  } catch (error) {
    if (lost < 0 || !(error instanceof ReadError)) throw error;
    throw Object.assign(error, { message: `${warning} ${error.message}`.trim(), garbled: true });
  }
  if (lost >= 0) for (const list of [reading.notes, reading.preview?.doubts]) list?.push(warning);
  if (reading.graph.weights?.some((weight) => weight < 0)) {
    reading.notes.push("Some weights are negative, so GCN and PageRank make sense only with weights turned off.");
  }
  return reading;
}

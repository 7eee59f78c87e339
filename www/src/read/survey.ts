// Looks at the top of a table, and fills in whatever the user has not chosen.
import { range } from "d3-array";
import { clip, count } from "../format";
import { guessColumns } from "./guess";
import { guessTop } from "./header";
import { isNumber } from "./numbers";
import { dataKeys, guessSeparator, type Row, rowsOf, turn } from "./rows";
import { Sample } from "./sample";
import { called, titlesIn } from "./titles";
import { type Choices, type Guess, type Layout, type Preview, ReadError } from "./types";

const SAMPLED_CELLS = 30_000;
const MAX_COLUMNS = 10_000;
const PLAIN = { shape: "edges", source: 0, target: 1, weight: null, twoSided: false, skip: false } as const;
const TURNED = "Each column could be an edge, as in an edge_index.";
export const SPREADSHEET_ERROR = /^#(?:N\/A|NAME\?|(?:DIV\/0|NULL|NUM|REF|VALUE|SPILL)!)$/;

export function survey(source: string, fileName: string, choices: Choices) {
  const separator = choices.separator ?? guessSeparator(source);
  const turned = turn(source, separator);
  const text = (choices.turned !== false && turned) || source;
  const rows = rowsOf(text, separator);
  const all: Row[] = [];
  let cells = 0;
  rows((row) => {
    cells += row.cells.length;
    return all.push(row) < 30 || cells < SAMPLED_CELLS;
  });
  if (all.length > 0 && all.every((row) => row.cells.length > MAX_COLUMNS)) {
    throw new ReadError(all[0]?.line ?? 1, `this page reads at most ${count(MAX_COLUMNS, "column")}.`);
  }
  const rough = new Sample(all.filter((row) => !row.spaced));
  const sample = new Sample(rough.rows.filter((row) => !row.marked || rough.fits(row.cells)));
  // KONECT's first line says what its files hold, and NetworkX names its attributes in each row.
  const [konect, keys] = [/^% *(sym|asym|bip)\b/.exec(text)?.[1], dataKeys(text)];
  const top =
    konect || keys.length > 0 ? { first: sample.rows[0], header: false, doubt: false } : guessTop(all, sample, text);
  const [start, titled] = [top.first?.line ?? 1, choices.header ?? top.header === true];
  const body = new Sample(sample.rows.filter(({ line }) => line >= start + Number(titled)));

  const header = titled && top.first ? titlesIn(top.first.cells, body.width) : [];
  if (!titled && keys.length > 0) header.push("source", "target", ...keys);
  // R's write.table gives the column of row names no title.
  const numbered = /^.*\n"\d+"\s/.test(text) || (body.numeric[0] && !body.numeric[1] && body.shared([1, 2]));
  const rowNamed = (numbered && body.isUnique(0)) || header[0] === body.column(0)[0];
  if (titled && rowNamed && header.length === body.width - 1) header.unshift("");
  const someWeighted = body.rows.some((row) => row.cells.length === 3 && isNumber(row.cells[2] ?? ""));
  const width = header.every(isNumber) ? Math.max(body.width, someWeighted ? 3 : 2) : header.length;
  const { doubt, refusal, ...guessed }: Guess = konect
    ? { weight: width > 2 ? 2 : null, twoSided: konect === "bip" }
    : guessColumns(body, header, width, fileName);

  // A row such as `#a,b` is surely an edge if targets start with # too, and likely one if only `b` is a node.
  const nodes = new Set([...body.column(0), ...body.column(1)]);
  const hashTargets = body.column(guessed.target ?? 1).some((cell) => /^[#%]/.test(cell));
  const isTag = (row: Row): boolean => row.marked && !row.spaced && hashTargets;
  const isLikely = ({ cells: [a = "", b = ""] }: Row): boolean => nodes.has(b) && !nodes.has(a.slice(1).trim());
  // Gephi gives the direction in a column called Type, and SNAP in a comment.
  const undirected = called(header, "type").some((i) => body.column(i).every((cell) => /^undirected$/i.test(cell)));
  const layout: Layout = {
    ...PLAIN,
    separator,
    header: titled,
    decimal: separator === ";" ? "," : ".",
    directed: konect ? konect === "asym" : !undirected && !/^# Undirected graph/i.test(text),
    hashNames: all.some((row) => row.marked && rough.fits(row.cells) && !isTag(row) && isLikely(row)),
    turned: turned ? true : undefined,
    ...guessed,
    ...choices,
  };

  const roleOf = (row: Row): Preview["rows"][0]["role"] => {
    if (titled && row.line === start) return "header";
    const isName = (layout.hashNames || isTag(row)) && rough.fits(row.cells);
    const isComment = row.marked && !isName && !SPREADSHEET_ERROR.test(row.cells[0] ?? "");
    return isComment || (row.line < start && (titled || !row.marked)) ? "skipped" : "data";
  };
  /** Whether a marked or skipped line could be an edge, and could be none. With no header, any two words could be one. */
  const isUnclear = (row: Row): boolean =>
    !isTag(row) && rough.fits(row.marked || titled ? row.cells : row.cells.join(" ").split(/[\s,;|]+/, 2));
  const from = Math.max(0, all.findIndex(({ line }) => line === start) - 2);
  const shown = (row: Row) =>
    (roleOf(row) === "header" ? header : row.cells).slice(0, 12).map((cell) => clip(cell, 30));
  const preview: Preview = {
    layout,
    titles: range(width).map((column) => header[column] || `column ${column + 1}`),
    rows: all.slice(from, from + 8).map((row) => ({ line: row.line, cells: shown(row), role: roleOf(row) })),
    doubts: [layout.turned ? TURNED : top.doubt, doubt].filter((text) => typeof text === "string"),
  };
  return { rows, start, header, body, roleOf, isUnclear, preview, refusal };
}

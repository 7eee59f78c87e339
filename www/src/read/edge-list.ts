import { count, quote } from "../format";
import { GraphBuilder } from "./builder";
import { Notes } from "./notes";
import { isNumber, wholeId } from "./numbers";
import { type Delimiter, type Dialect, detectDialect, isSpreadsheetError, type Row, rowsOf, SAMPLE_SIZE } from "./rows";
import { findTable, guessRoles, isNumeric, mightBeHeader, type Table, titlesOf } from "./table";
import { type Choices, type Columns, type Progress, ReadError, type Reading } from "./types";
import { WeightColumn } from "./weights";

const SEPARATORS: Record<Delimiter, string> = {
  "\t": "tabs",
  ";": "semicolons",
  ",": "commas",
  "|": "bars",
  " ": "spaces",
};
const UNIT = /^[-–—]*$|^[([].*[)\]]$/;
const TOTAL = /^(?:grand )?(?:totals?|sum)\b/i;
const MAX_NAMES_COMPARED = 200_000;

function sampleRows(text: string, dialect: Dialect): Row[] {
  const sample: Row[] = [];
  let dataRows = 0;
  for (const row of rowsOf(text, dialect)) {
    sample.push(row);
    if (!row.comment && ++dataRows === SAMPLE_SIZE) break;
  }
  return sample;
}

/** What to call a row that is no edge, or null if it should be one. */
function skippedKind(row: Row, ends: string[], { header, body }: Table): string | null {
  if (row.comment) return "comment line";
  const firstLine = body[0]?.line ?? Number.POSITIVE_INFINITY;
  if (row.line < firstLine) return "title line";
  if (header && row.line === firstLine && ends.every((end) => UNIT.test(end))) return "unit row";
  if (ends.includes("") && row.cells.some((cell) => TOTAL.test(cell))) return "total row";
  if (header?.cells.every((title, i) => title === row.cells[i])) return "repeated header";
  return null;
}

function checkRow({ line, cells }: Row, ends: string[], width: number, separator: string): void {
  if (cells.length > width) {
    throw new ReadError(
      line,
      `there are ${count(cells.length, "field")} where ${width} were expected. ` +
        `Put quotes around values that contain ${separator}.`,
    );
  }
  ends.forEach((end, i) => {
    const role = i === 0 ? "source" : "target";
    if (end === "") {
      throw new ReadError(line, `the ${role} is missing in ${quote(cells.join(" ").trim())}.`);
    }
    if (isSpreadsheetError(end)) {
      throw new ReadError(line, `the ${role} is the spreadsheet error ${quote(end)}.`);
    }
  });
}

/** Points out the first two names that may be one node, typed two ways. */
function noteLookalikes(names: string[], notes: Notes): void {
  if (names.length > MAX_NAMES_COMPARED) return;
  const seen = new Map<string, string>();
  for (const name of names) {
    const key = name.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    const twin = seen.get(key);
    if (twin !== undefined) {
      notes.remark(`${quote(twin)} and ${quote(name)} look alike, but are two nodes.`);
      return;
    }
    seen.set(key, name);
  }
}

function describe({ titles, roles }: Columns, separator: string): string {
  const { source, target, weight } = roles;
  const unused = titles.filter((_, i) => i !== source && i !== target && i !== weight);
  return [
    `Edge list with ${separator}: ${titles[source]} → ${titles[target]}`,
    weight === null ? "" : `, weights from ${titles[weight]}`,
    unused.length > 0 ? `; not used: ${unused.join(", ")}` : "",
    ".",
  ].join("");
}

/** Gephi marks each edge in a column called Type. */
function isUndirected({ header, body }: Table): boolean {
  const column = header?.cells.findIndex((title) => /^type$/i.test(title)) ?? -1;
  return column >= 0 && body.every((row) => /^undirected$/i.test(row.cells[column] ?? ""));
}

function readRows(
  rows: Iterable<Row>,
  table: Table,
  columns: Columns,
  { delimiter }: Dialect,
  { decimal, header }: Choices,
): Reading {
  const { source, target, weight } = columns.roles;
  const [builder, notes] = [new GraphBuilder(), new Notes()];
  const weights = new WeightColumn(notes, decimal, delimiter === ";" ? "," : ".");
  const numericIds = isNumeric(table.body, source) && isNumeric(table.body, target);
  const nodeOf = (cell: string, line: number): number => {
    if (!numericIds || /^\d+$/.test(cell)) return builder.node(cell);
    const id = wholeId(cell.normalize("NFKC"));
    if (id !== cell) notes.tally("Rewrote # in plain digits", "id", line);
    else if (!isNumber(id)) notes.tally("Kept # among numeric ids", "word", line);
    return builder.node(id);
  };

  for (const row of rows) {
    if (row.line === table.header?.line) continue;
    const [from, to] = [row.cells[source] ?? "", row.cells[target] ?? ""];
    const kind = skippedKind(row, [from, to], table);
    if (kind) {
      notes.tally("Skipped #", kind, row.line);
      continue;
    }
    checkRow(row, [from, to], table.width, SEPARATORS[delimiter]);
    builder.edge(nodeOf(from, row.line), nodeOf(to, row.line));
    if (weight !== null) weights.push(row.cells[weight] ?? "", row.line);
  }
  if (builder.numEdges === 0 && table.header) {
    throw new ReadError(table.header.line, "there are no edges below this header.");
  }

  const graph = builder.finish(!isUndirected(table), weights.finish());
  if (header === undefined && mightBeHeader(table)) {
    notes.remark(`Line ${table.body[0]?.line} was read as an edge, not as a header.`);
  }
  noteLookalikes(graph.names, notes);
  return { graph, how: describe(columns, SEPARATORS[delimiter]), notes: notes.list(), columns };
}

export function readEdgeList(text: string, choices: Choices, progress: Progress): Reading {
  const dialect = detectDialect(text);
  const table = findTable(sampleRows(text, dialect), choices.header);
  const columns: Columns = {
    titles: titlesOf(table),
    header: table.header !== undefined,
    roles: { source: 0, target: 1, weight: null },
  };
  try {
    columns.roles = choices.roles ?? guessRoles(table);
    return readRows(rowsOf(text, dialect, progress), table, columns, dialect, choices);
  } catch (error) {
    if (error instanceof ReadError && table.body.length > 0) error.columns = columns;
    throw error;
  }
}

// Reads a whole table by its layout. A row that does not fit is refused, or skipped with a question.
import { count, messageOf, quote } from "../format";
import { checkNodeCount, GraphBuilder } from "./builder";
import { hasRowNames } from "./guess";
import { Notes } from "./notes";
import { isNumber, Weights, wholeId } from "./numbers";
import type { Row } from "./rows";
import { SPREADSHEET_ERROR, survey } from "./survey";
import { SOURCE, TARGET, usage, WORD } from "./titles";
import { type Choices, type Preview, type Progress, ReadError, type Reading } from "./types";

const SEPARATORS = { "\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces" };
const UNIT = /^[-–—]*$|^[([].*[)\]]$/;
const TOTAL = /^(?:grand )?(?:totals?|sum)\b/i;
const END_TITLES = new RegExp(`^(?:${SOURCE}),(?:${TARGET})$`, "i");

function describe({ titles, layout: { shape, separator, source, target, weight } }: Preview): string {
  if (shape !== "edges") return shape === "matrix" ? "Adjacency matrix: row → column." : "Lists of neighbours.";
  const rest = usage(titles, weight, [source, target]);
  return `Edge list with ${SEPARATORS[separator]}: ${titles[source]} → ${titles[target]}${rest}`;
}

function check({ line, cells }: Row, cell: string | undefined, end: string): void {
  if (!cell) throw new ReadError(line, `the ${end} is missing in ${quote(cells.join(" ").trim())}.`);
  if (SPREADSHEET_ERROR.test(cell)) throw new ReadError(line, `the ${end} is the spreadsheet error ${quote(cell)}.`);
}

function readRows(
  { rows, start, header, body, roleOf, isUnclear, preview }: ReturnType<typeof survey>,
  choices: Choices,
  progress: Progress,
): Reading {
  const { layout, titles } = preview;
  const { shape, source, target, weight, twoSided } = layout;
  const [builder, notes] = [new GraphBuilder(), new Notes()];
  const weights = new Weights(notes, choices.decimal);
  const numericIds = body.numeric[source] && body.numeric[target] && shape !== "matrix";
  const skip = Number(hasRowNames(body, header));
  let numRows = 0;
  /** The first of each kind. */
  const doubts: Record<string, string> = {};

  const node = (cell = "", end: string, row: Row): number => {
    check(row, cell, end);
    const id = numericIds && !/^\d+$/.test(cell) ? wholeId(cell.normalize("NFKC")) : cell;
    if (id !== cell) notes.tally("Rewrote # in plain digits", "id", row);
    else if (numericIds && !isNumber(id)) notes.tally("Kept # among numeric ids", "word", row);
    return twoSided ? builder.node(`${end} ${id}`, isNumber(id) ? `${end} ${id}` : id) : builder.node(id);
  };
  /** The name of a matrix's nth column. */
  const nth = (n: number): string => header[n + skip] || (skip && !twoSided && body.rows[n]?.cells[0]) || String(n + 1);
  const add = {
    edges(row: Row): void {
      // A row that is skipped must leave nothing behind.
      check(row, row.cells[source], "source");
      check(row, row.cells[target], "target");
      if (weight !== null) weights.push(row.cells[weight] ?? "", row);
      builder.edge(node(row.cells[source], "source", row), node(row.cells[target], "target", row));
    },
    lists(row: Row): void {
      const from = node(row.cells[source]?.replace(/:$/, ""), "source", row);
      for (const name of row.cells.slice(target)) if (name) builder.edge(from, node(name, "target", row));
    },
    matrix(row: Row): void {
      const from = node(skip ? row.cells[0] : twoSided ? String(numRows + 1) : nth(numRows), "source", row);
      for (let n = 0; n < titles.length - skip; n++) {
        const [to, value = ""] = [node(nth(n), "target", row), row.cells[n + skip]];
        if (Number(value.replace(",", ".")) === 0) continue;
        builder.edge(from, to);
        weights.push(value, row);
      }
    },
  }[shape];

  rows((row) => {
    const [{ line, cells }, role] = [row, roleOf(row)];
    const ends = [cells[source] ?? "", cells[target] ?? ""];
    const pass = (kind: string): void => notes.tally("Skipped #", kind, row);
    if (role === "header") return;
    const kind = row.marked ? "comment" : "title";
    if ((row.marked || role === "skipped") && isUnclear(row))
      doubts[kind] ??= `Line ${line} could be an edge or a ${kind}.`;
    if (role === "skipped") return pass(`${kind} line`);
    if (shape === "edges" && layout.header) {
      if (numRows === 0 && ends.every((end) => UNIT.test(end)) && !body.recurs(row)) return pass("unit row");
      if (header.every((title, i) => title === cells[i] && !isNumber(title))) return pass("repeated header");
    }
    if (!layout.header && numRows > 0 && END_TITLES.test(`${ends}`) && !cells.some(isNumber))
      doubts.header ??= `Line ${line} could be a header among the edges. If it is, move it to the top.`;
    if (shape === "edges" && ends.includes("") && cells.some((cell) => TOTAL.test(cell))) return pass("total row");
    const isNote = shape === "edges" && numericIds && choices.skip !== false && ends.every((end) => WORD.test(end));
    try {
      if (isNote) throw new ReadError(line, `${quote(cells.join(" "))} has words where the other rows have numbers.`);
      if (shape !== "lists" && cells.length > titles.length) {
        const fix = `Put quotes around values that contain ${SEPARATORS[layout.separator]}.`;
        throw new ReadError(line, `there are ${cells.length} fields where ${titles.length} were expected. ${fix}`);
      }
      add(row);
      numRows++;
    } catch (error) {
      checkNodeCount(builder.names.length, line);
      // Unless the user has chosen, only a note or a row with a blank end is skipped.
      layout.skip = shape === "edges" && (choices.skip ?? (isNote || ends.includes("")));
      if (!layout.skip) throw error;
      doubts.skip ??= `${messageOf(error)} Rows that are no edge are skipped.`;
      notes.tally("Skipped # with no edge", "row", row);
    }
  }, progress);

  if (numRows === 0 && doubts.skip) throw new ReadError(null, doubts.skip);
  if (numRows === 0 && layout.header) throw new ReadError(start, "there are no edges below this header.");
  if (shape === "matrix" && !twoSided && numRows !== builder.names.length) {
    throw new ReadError(start, `the matrix has ${count(numRows, "row")} for ${count(builder.names.length, "node")}.`);
  }
  if (twoSided) notes.remarks.push("Sources and targets are two kinds of node.");
  const graph = builder.finish(layout.directed, weights.finish(layout.decimal));
  layout.decimal = weights.mark ?? layout.decimal;
  preview.doubts.push(...Object.values(doubts), ...notes.doubts);
  return { graph, how: describe(preview), notes: [...notes.list(), ...builder.lookalikes()], preview };
}

export function readTable(text: string, fileName: string, choices: Choices, progress: Progress): Reading {
  const found = survey(text, fileName, choices);
  const { refusal, body, preview } = found;
  try {
    // The user's own choice overrules the guess that this is no graph.
    if (refusal && body.rows.length > 0 && (choices.source ?? choices.shape) === undefined)
      throw new ReadError(found.start, refusal);
    return readRows(found, choices, progress);
  } catch (error) {
    if (error instanceof ReadError && body.rows.length > 0) error.preview = preview;
    throw error;
  }
}

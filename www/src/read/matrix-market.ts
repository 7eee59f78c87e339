import { count, quote } from "../format";
import { checkNodeCount, GraphBuilder } from "./builder";
import { Notes } from "./notes";
import { Weights } from "./numbers";
import { type Row, rowsOf } from "./rows";
import { type Progress, ReadError, type Reading } from "./types";

const BANNER =
  /^%+MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|pattern|complex)\s+(general|symmetric|skew-symmetric|hermitian)/i;

interface Matrix {
  dense: boolean;
  pattern: boolean;
  symmetry: string;
}

function readBanner({ line, cells }: Row): Matrix {
  const [, layout, field, symmetry] = BANNER.exec(cells.join(" ").toLowerCase()) ?? [];
  if (!symmetry) throw new ReadError(line, "the banner must name the layout, the field and the symmetry.");
  if (field === "complex") throw new ReadError(line, "complex values cannot be edge weights.");
  return { dense: layout === "array", pattern: field === "pattern", symmetry };
}

function fieldsOf({ line, cells }: Row, expected: number, what: string): string[] {
  if (cells.length !== expected) throw new ReadError(line, `expected ${what}, but found ${quote(cells.join(" "))}.`);
  return cells;
}

function readSize(at: Row, { dense, symmetry }: Matrix): [number, number, number] {
  const what = dense ? "the numbers of rows and columns" : "the numbers of rows, columns and entries";
  const fields = fieldsOf(at, dense ? 2 : 3, what).map(Number);
  if (!fields.every((n) => Number.isSafeInteger(n) && n >= 0)) {
    throw new ReadError(at.line, `${what} must be whole numbers.`);
  }
  const [rows = 0, columns = 0, entries] = fields;
  checkNodeCount(rows === columns ? rows : rows + columns, at.line);
  if (symmetry === "general") return [rows, columns, entries ?? rows * columns];
  if (rows !== columns) throw new ReadError(at.line, `a ${symmetry} matrix must be square.`);
  return [rows, columns, entries ?? (rows * (rows + (symmetry === "skew-symmetric" ? -1 : 1))) / 2];
}

/** The order in which a dense matrix lists its values: by column, and only half if symmetric. */
function* densePositions(rows: number, symmetry: string): Generator<string[], never> {
  for (let column = 1; ; column++) {
    const first = symmetry === "general" ? 1 : column + (symmetry === "skew-symmetric" ? 1 : 0);
    for (let row = first; row <= rows; row++) yield [String(row), String(column)];
  }
}

function indexIn(field: string, limit: number, axis: string, line: number): number {
  const index = Number(field);
  if (!Number.isInteger(index) || index < 1 || index > limit) {
    throw new ReadError(line, `the ${axis} ${quote(field)} is not between 1 and ${limit}.`);
  }
  return index - 1;
}

export function readMatrixMarket(text: string, progress: Progress): Reading {
  const eachRow = rowsOf(text, " ");
  const top: Row[] = [];
  eachRow((row) => (top.length > 0 && row.marked) || top.push(row) < 2);
  const [banner, size] = top;
  if (!banner || !size) throw new ReadError(1, "no line with the matrix's size follows the banner.");
  const matrix = readBanner(banner);
  const [rows, columns, entries] = readSize(size, matrix);

  // A matrix that is not square joins two kinds of node.
  const square = rows === columns;
  const [builder, notes] = [new GraphBuilder(), new Notes()];
  for (let i = 1; i <= rows; i++) builder.names.push(square ? String(i) : `row ${i}`);
  for (let i = 1; !square && i <= columns; i++) builder.names.push(`column ${i}`);

  const weights = new Weights(notes, /^[^%#\n]*,/m.test(text) ? "," : ".");
  const positions = densePositions(rows, matrix.symmetry);
  const entry = matrix.pattern ? "a row and a column" : "a row, a column and a value";
  let seen = 0;
  eachRow((at) => {
    if (at.line <= size.line || at.marked) return;
    if (++seen > entries) {
      throw new ReadError(at.line, `line ${size.line} promises only ${count(entries, "entry", "entries")}.`);
    }
    const [row = "", column = "", value = ""] = matrix.dense
      ? [...positions.next().value, ...fieldsOf(at, 1, "one value")]
      : fieldsOf(at, matrix.pattern ? 2 : 3, entry);
    if (matrix.dense && Number(value) === 0) return notes.tally("Made no edge for #", "zero", at);
    builder.edge(indexIn(row, rows, "row", at.line), indexIn(column, columns, "column", at.line) + (square ? 0 : rows));
    if (!matrix.pattern) weights.push(value, at);
  }, progress);
  if (seen < entries) {
    const promised = count(entries, "entry", "entries");
    throw new ReadError(size.line, `this promises ${promised}, but the file ends after ${seen}.`);
  }
  if (matrix.symmetry === "skew-symmetric") notes.remarks.push("Both directions get the listed sign.");

  const graph = builder.finish(matrix.symmetry === "general", weights.finish());
  const how = `Matrix Market, ${matrix.symmetry}: row → column${matrix.pattern ? "" : ", weighted"}.`;
  return { graph, how, notes: notes.list() };
}

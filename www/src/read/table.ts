// Works out from an edge list's first rows where its data starts and what its columns hold.
import { mode } from "d3-array";
import { count, quote } from "../format";
import { isNumber } from "./numbers";
import { MAX_TITLE_ROWS, type Row } from "./rows";
import { endColumns, isClearHeader, isLikelyHeader, otherColumns, weightColumn } from "./titles";
import { ReadError, type Roles } from "./types";

/** With more untitled columns than this, the first two are too much of a guess. */
const MAX_GUESSED_WIDTH = 5;

export interface Table {
  header: Row | undefined;
  /** The sampled rows of data. Whatever stands above the first is a title or the header. */
  body: Row[];
  width: number;
}

/** Whether nearly all of a column's filled cells are numbers. */
export function isNumeric(rows: Row[], column: number): boolean {
  const cells = rows.map((row) => row.cells[column] ?? "").filter((cell) => cell !== "");
  return cells.length > 0 && cells.filter(isNumber).length >= cells.length * 0.75;
}

function recurs(row: Row, below: Row[]): boolean {
  const ends = row.cells.slice(0, 2).filter((cell) => cell !== "");
  const differs = (other: Row): boolean => other.cells.join() !== row.cells.join();
  return below.some((other) => differs(other) && other.cells.some((cell) => ends.includes(cell)));
}

/** Whether a row at the top is a title or a header, judged against the rows below it. */
function isPreamble(row: Row, below: Row[], width: number): boolean {
  const filled = row.cells.filter((cell) => cell !== "");
  const [next] = below;
  if (!next || filled.slice(0, 2).every(isNumber) || recurs(row, below)) return false;
  if (filled.length < 2 || isLikelyHeader(row.cells)) return true;
  if (row.cells.length > width) return !isNumber(row.cells[2] ?? "");
  const tail = below.slice(Math.floor(below.length / 2));
  const numeric = [...Array(width).keys()].filter((column) => isNumeric(tail, column));
  const setApart = next.line > row.line + 1 && !filled.some(isNumber);
  if (row.cells.length < width && !numeric.some((column) => column < 2)) return setApart;
  return numeric.length > 0 && numeric.every((column) => !isNumber(row.cells[column] ?? ""));
}

/** `hasHeader` is the user's word on it, if they have given one. */
export function findTable(sample: Row[], hasHeader: boolean | undefined): Table {
  const rows = sample.filter((row) => !row.comment);
  const lower = rows.slice(Math.floor(rows.length / 2));
  const usual = lower.length > 0 ? mode(lower.map((row) => row.cells.length)) : 0;

  // Words beyond the data's width do not count: a title may well say "from" and "to".
  const over = (row: Row): string[] => row.cells.slice(0, Math.max(usual, 2));
  const top = rows.slice(0, MAX_TITLE_ROWS);
  let start = top.findIndex((row) => isClearHeader(over(row))) + 1;
  let header = rows[start - 1];
  if (!header) {
    for (const row of top) {
      if (header && isLikelyHeader(header.cells)) break;
      if (!isPreamble(row, rows.slice(start + 1), usual)) break;
      start++;
      const fits = row.cells.length === usual || isLikelyHeader(over(row));
      header = fits && row.cells.length > 1 ? row : undefined;
    }
  }
  if (hasHeader === true && !header) header = rows[start++];
  if (hasHeader === false && header) [header, start] = [undefined, start - 1];

  const body = rows.slice(start);
  if (hasHeader === undefined && !(header && isLikelyHeader(header.cells))) {
    // SNAP and NumPy put the header in the last comment.
    const above = sample.findLast((row) => row.comment && row.line < (body[0]?.line ?? 0));
    if (above && above.cells.length === usual && isClearHeader(above.cells)) {
      header = above;
    }
  }
  const someWeighted = body.some((row) => row.cells.length === 3 && isNumber(row.cells[2] ?? ""));
  const width = header ? header.cells.length : Math.max(usual, someWeighted ? 3 : 2);
  return { header, body, width };
}

export function titlesOf({ header, width }: Table): string[] {
  return Array.from({ length: width }, (_, i) => header?.cells[i]?.replace(/^[#%]\s*/, "") || `column ${i + 1}`);
}

export function guessRoles({ header, body, width }: Table): Roles {
  const line = (header ?? body[0])?.line ?? 1;
  const titles = header?.cells ?? Array<string>(width).fill("?");
  const free = otherColumns(titles);
  let ends = header && endColumns(titles, line);
  if (!ends && width > MAX_GUESSED_WIDTH) {
    throw new ReadError(line, `none of the ${count(width, "column")} is called source or target. Choose the columns.`);
  }
  if (!ends) {
    // Two columns of words after one of numbers: the numbers are weights or row numbers.
    const words = free.filter((column) => !isNumeric(body, column));
    const [source, target] = words.length === 2 && free.length === 3 ? words : free;
    if (source === undefined || target === undefined) {
      throw new ReadError(line, `the header ${quote(titles.join(", "))} has no second node column.`);
    }
    ends = [source, target];
  }
  const [source, target] = ends;
  const rest = free.filter((column) => column !== source && column !== target);
  const titled = weightColumn(titles);
  // A header that calls a column something else, such as "year", is believed.
  const unnamed = header ? undefined : rest.slice(0, 1).find((column) => isNumeric(body, column));
  return { source, target, weight: titled ?? unnamed ?? null };
}

/** Whether the first row was taken as an edge only because nothing marks it as a header. */
export function mightBeHeader({ header, body }: Table): boolean {
  const [first, ...below] = body;
  if (header || !first || below.length < 2) return false;
  return !first.cells.some(isNumber) && !recurs(first, below);
}

// Works out from an edge list's first rows where its data starts and what its columns hold.
import { mode } from "d3-array";
import { count, quote } from "../format";
import { isNumber } from "./numbers";
import { MAX_TITLE_ROWS, type Row } from "./rows";
import { endColumns, isClearHeader, isLikelyHeader, otherColumns, weightColumn } from "./titles";
import { ReadError, type Roles } from "./types";

/** With more untitled columns than this, the first two are too much of a guess. */
const MAX_GUESSED_WIDTH = 5;

const PATTERN_ROWS = 20;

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

/** Whether `row` breaks a pattern that many rows below it keep: it is narrower, or an empty line sets it apart. */
function standsOut(row: Row, below: Row[], width: number): boolean {
  const apart = (below[0]?.line ?? 0) > row.line + 1;
  const narrow = row.cells.length < width;
  const pattern = below.slice(0, PATTERN_ROWS);
  const unbroken = pattern.every(({ line, cells }, i) => line - i === below[0]?.line && cells.length === width);
  return (apart && narrow) || ((apart || narrow) && pattern.length === PATTERN_ROWS && unbroken);
}

/** Whether a row at the top is a title or a header, judged against the rows below it. */
function isPreamble(row: Row, below: Row[], width: number): boolean {
  const filled = row.cells.filter((cell) => cell !== "");
  if (below.length === 0 || filled.slice(0, 2).every(isNumber) || recurs(row, below)) return false;
  if (filled.length < 2 || isLikelyHeader(row.cells) || standsOut(row, below, width)) return true;
  if (row.cells.length > width && !isNumber(row.cells[2] ?? "")) return true;
  // Words stand where the data has numbers.
  const numeric = [...row.cells.keys()].filter((column) => isNumeric(lowerHalf(below), column));
  return numeric.length > 0 && numeric.every((column) => !isNumber(row.cells[column] ?? ""));
}

function lowerHalf(rows: Row[]): Row[] {
  return rows.slice(Math.floor(rows.length / 2));
}

/** How many rows stand above the data, and whether the last of them is a header. */
function findStart(rows: Row[], usual: number): { start: number; header: Row | undefined } {
  // Words beyond the data's width do not count: a title may well say "from" and "to".
  const over = (row: Row): string[] => row.cells.slice(0, Math.max(usual, 2));
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const clear = top.findIndex((row) => isClearHeader(over(row)));
  if (clear >= 0) return { start: clear + 1, header: top[clear] };

  let header: Row | undefined;
  for (const [i, row] of top.entries()) {
    const below = rows.slice(i + 1);
    const beforeHeader = below[0] && isLikelyHeader(over(below[0])) && !recurs(below[0], below) && !recurs(row, below);
    if (!beforeHeader && !isPreamble(row, below, usual)) return { start: i, header };
    if (row.cells.length > 1 && isLikelyHeader(over(row)) && !beforeHeader) return { start: i + 1, header: row };
    header = row.cells.length === usual && usual > 1 && !row.cells.some(isNumber) ? row : undefined;
  }
  return { start: 0, header: undefined };
}

/** `hasHeader` is the user's word on it, if they have given one. */
export function findTable(sample: Row[], hasHeader: boolean | undefined): Table {
  const rows = sample.filter((row) => !row.comment);
  const usual = rows.length > 0 ? mode(lowerHalf(rows).map((row) => row.cells.length)) : 0;
  let { start, header } = findStart(rows, usual);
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

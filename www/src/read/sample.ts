// Facts about a table's first rows, from which guess.ts concludes.
import { mode, range } from "d3-array";
import { isNumber, MISSING, wholeId } from "./numbers";
import type { Row } from "./rows";

const DATE =
  /^\d{1,4}([-/.])\w{1,3}\1\d{2,4}(?:$|[T ]\d)|^20\d\d(?:-[01]\d|[01]\d[0-3]\d)$|^\d\d?:\d\d|^\w{3,9} \d\d?,? \d{4}/;
const WHOLE = /^[\d\s]+$|^[1-9]\d*(?:[.,]\d{3})+$/;

export class Sample {
  /** The usual number of cells in a row. */
  readonly width: number;
  readonly numeric: boolean[];

  constructor(readonly rows: Row[]) {
    this.width =
      rows.length > 0 ? mode(rows.slice(rows.length >> 1).reverse(), ({ cells }) => Math.max(2, cells.length)) : 0;
    this.numeric = range(Math.max(this.width, 3)).map((column) => this.mostly(column, isNumber));
  }

  /** A column's filled cells. */
  column(column: number, rows = this.rows): string[] {
    return rows.flatMap(({ cells }) => cells[column] || []);
  }

  /** Judges by the lower half, which is data however long the title is. */
  mostly(column: number, test: (cell: string) => boolean): boolean {
    const filled = this.column(column);
    const cells = filled.slice(filled.length >> 1);
    return cells.length > 0 && cells.filter(test).length >= 0.75 * cells.length;
  }

  numNames(column: number): number {
    return new Set(this.column(column)).size;
  }

  isUnique(column: number): boolean {
    return this.numNames(column) === this.rows.length;
  }

  /** Whether the first column counts the rows. */
  isCounted(): boolean {
    return this.rows.every(({ cells }, i) => Number(cells[0]) === Number(this.rows[0]?.cells[0]) + i);
  }

  /** Whether a column holds dates, fractions or money, which are seldom the names of nodes. */
  isMeasure(column: number): boolean {
    return this.mostly(column, (cell) => DATE.test(cell) || (isNumber(cell) && !WHOLE.test(wholeId(cell))));
  }

  /** How many names two columns share, loops aside. The two ends of a graph's edges share many. */
  shared([a = 0, b = 0]: number[]): number {
    const rows = this.rows.filter(({ cells }) => cells[a] !== cells[b]);
    const names = new Set(this.column(a, rows));
    return new Set(this.column(b, rows).filter((name) => names.has(name))).size;
  }

  /** Whether a name in this row is in a different row too, as nodes are and titles are not. */
  recurs({ cells }: Row): boolean {
    const names = new Set(cells.filter((cell, i) => cell !== "" && (i < 2 || !isNumber(cell))));
    const isKnown = (cell: string, i: number): boolean => names.has(cell) && (i < 2 || !isNumber(cell));
    return this.rows.some((other) => other.cells.some(isKnown) && other.cells.join() !== cells.join());
  }

  /** Whether a row has the form of the others. A # or % alone is no name. */
  fits(cells: string[]): boolean {
    const typed = cells.every((cell, i) => !this.numeric[i] || MISSING.test(cell) || isNumber(cell));
    return /[^#%]/.test(cells[0] ?? "") && typed && cells.length > 1 && cells.length <= this.width;
  }
}

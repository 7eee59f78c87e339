import { isNumber } from "./numbers";
import type { Row } from "./rows";
import type { Sample } from "./sample";
import { namedEnds, titlesIn, WORD, YEAR } from "./titles";
import type { Guess } from "./types";

/** The row that the table starts with, and whether it is a header. `all` has the comments, which `sample` lacks. */
export function guessTop(all: Row[], sample: Sample, text: string): Guess & { first?: Row } {
  const { width, numeric } = sample;
  const overNumbers = ({ cells }: Row): string[] => cells.filter((cell, i) => numeric[i] && cell !== "");
  const hasValue = (row: Row): boolean => overNumbers(row).some((cell) => isNumber(cell) && !YEAR.test(cell));
  const hasTitles = (row: Row): boolean => !hasValue(row) && overNumbers(row).some((cell) => WORD.test(cell));
  const isData = (row: Row): boolean => hasValue(row) || (!hasTitles(row) && sample.recurs(row));
  const isNamed = (row: Row): boolean => namedEnds(titlesIn(row.cells, width).slice(0, width)) !== undefined;
  // "user1,user2" is no header above "user3,user4".
  const unlike = (a: Row, b?: Row): boolean => `${a.cells}`.replace(/\d/g, "") !== `${b?.cells}`.replace(/\d/g, "");

  // A header that names an edge's ends is believed, wherever it stands above the data.
  const top = sample.rows.slice(0, 20);
  const data = top.find(isData) ?? top.at(-1);
  const above = all.filter(({ line }) => line < (data?.line ?? 0));
  const named =
    above.find((row) => !row.marked && isNamed(row) && unlike(row, data)) ??
    above.findLast((row) => row.marked && isNamed(row) && titlesIn(row.cells, width).length === width);
  if (named) return { first: named, header: true };

  const isTitle = (row: Row): boolean =>
    (row.cells.filter(Boolean).length < 2 || (row.cells.length > width && !isNumber(row.cells[2] ?? ""))) &&
    (isNumber(`${row.cells}`) || !sample.recurs(row));
  // A spreadsheet's merged cells leave gaps in a row that stands above the header.
  const spans = (row: Row, next?: Row): boolean => row.cells.includes("", 1) && next !== undefined && hasTitles(next);
  const start = top.findIndex((row, i) => !isTitle(row) && (isData(row) || !spans(row, top[i + 1])));
  const [first, second] = top.slice(Math.max(0, start));
  if (!first || !second) return { first, header: first && isNamed(first) };
  const [{ cells }, recurs, doubt] = [first, sample.recurs(first), `Line ${first.line} could be a header or an edge.`];
  // pandas numbers its columns and gives its index no title. Other tools start with the numbers of nodes and edges.
  const below = sample.rows.filter(({ line }) => line > first.line);
  const isMatrix = below.length === width && below.every((row, i) => Number(row.cells[i]) === 0);
  const cornered = numeric[0] && !isNumber(`${cells[0]}`) && below.every((row, i) => row.cells[0] === cells[i + 1]);
  if (cells.every((cell, i) => cell === `${i}`) && (!recurs || /^0[,;\t]/.test(text)))
    return { first, header: width > 3 || isMatrix || !recurs || /^0,1(?:,2\n|\n0,1\n)/.test(text), doubt };
  const most = Math.max(Number(cells[0]), Number(cells.at(-2)));
  const sized =
    sample.rows.slice(1).every((row) => row.cells.slice(0, 2).every((id) => Number(id) <= most)) &&
    (Number(cells.at(-1)) + 1 === text.match(/^[ \t]*\d/gm)?.length || cells.length > width);
  if (cells[0] === "" || cornered || sized) return { first, header: true, doubt };
  if (isNamed(first) && !(hasValue(first) && recurs) && unlike(first, second)) return { first, header: true, doubt };
  if (isData(first)) return { first, header: false };
  if (hasTitles(first)) return { first, header: true, doubt: (recurs || cells.some(isNumber)) && doubt };
  return { first, header: cells.length >= width && unlike(first, second), doubt };
}

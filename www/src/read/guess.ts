// The best guess at a table's columns. A few plain cases are certain, and every other comes with a doubt.
import { cross, greatest, range } from "d3-array";
import { areNumbers } from "./numbers";
import type { Sample } from "./sample";
import { called, namedEnds, namedWeight, SOURCE, TARGET, WORD, YEAR } from "./titles";
import type { Guess } from "./types";

const ROW_NUMBER = /^(?:|id|index|row|edge.*|unnamed: 0)$/i;
const UNIX_TIME = /^(?:1\d{9,12}|[6-9]\d{8})$/;
const KIND_OF_NODE = /^(?!friend|follow|parent).+id$|^(?:user|item|movie|product)$/i;
const UNSURE = "It is not certain which columns hold the nodes.";
const NODE_ATTRIBUTES = "id|key|node|vertex|name|label|title|group|class|category|community|age|lat(?:itude)?";

/** Whether a matrix's first column names its rows. */
export function hasRowNames(body: Sample, titles: string[]): boolean {
  return !body.numeric[0] || titles[0] === "" || body.rows.every(({ cells }, i) => cells[0] === titles[i + 1]);
}

function asMatrix(body: Sample, titles: string[]): Guess | undefined {
  const skip = Number(hasRowNames(body, titles));
  const values = body.rows.map(({ cells }) => cells.slice(skip).map((cell) => Number(cell.replace(",", "."))));
  const size = (titles.length || body.width) - skip;
  if (Math.min(size, values.length) < 3 - skip || values.flat().some(Number.isNaN)) return undefined;
  // Only the top of a large matrix is in the sample. Three rows of three are edges, unless the diagonal is empty.
  const square = size === values.length || size > Math.max(20, values.length);
  const plausible = square && (size + skip > 3 || values.every((row, i) => !row[i]));
  const crossed = values.flat().every((value) => value === 0 || value === 1) || (titles[0] === "" && !body.numeric[0]);
  const twoSided = !square || (skip === 1 && titles.length > 0 && !titles.includes(body.column(0)[0] ?? ""));
  return plausible || crossed ? { shape: "matrix", twoSided, doubt: "This could be an adjacency matrix." } : undefined;
}

/** Lists of neighbours have one row for each node, and nodes beyond the second column. In SIF the second is no node. */
function asLists(body: Sample, fileName: string): Guess | undefined {
  const nodes = new Set([...body.column(0), ...body.column(1)]);
  const further = body.rows.flatMap(({ cells }) => cells.slice(2));
  const ragged = body.rows.some(({ cells }) => cells.length !== body.width);
  const mostlyNodes = 2 * further.filter((name) => nodes.has(name)).length > further.length;
  const sif =
    /\.sif$/i.test(fileName) || (ragged && !body.numeric[1] && !body.shared([0, 1]) && body.shared([0, 2]) > 0);
  const listed =
    /\.adj(?:list)?$/i.test(fileName) ||
    ((ragged || body.width > 3 || new Set(further).size > 10) && body.isUnique(0) && mostlyNodes);
  if ((further.length === 0 && !ragged) || body.isMeasure(0) || !(sif || listed)) return undefined;
  return { shape: "lists", target: sif ? 2 : 1, doubt: "Each row could be a node followed by its neighbours." };
}

/** Where no title names them, the ends are the two columns that share the most names. */
function guessEnds(body: Sample, titles: string[], width: number, weight?: number): Guess {
  const { numeric } = body;
  const counted = width > 2 && body.isCounted();
  const open = range(Number(counted && ROW_NUMBER.test(titles[0] ?? "?")), Math.min(width, 12))
    .filter((column) => column !== weight && body.column(column).length > 0)
    .filter((column) => !body.isMeasure(column) || (column < 2 && body.shared([0, 1]) > 0));
  const [first, ...others] = cross(open, open).filter(([a, b]) => a < b);
  if (!first) return { refusal: "an edge needs two columns of nodes, and this table has fewer." };
  // Whole numbers are shared by chance, so they count only against a first pair that looks wrong.
  const inFirst = body.shared(first);
  const outdoes = (pair: number[], shared = body.shared(pair)): boolean =>
    shared > 4 * inFirst && pair.every((end) => 2 * shared >= body.numNames(end));
  const rivals = others.filter((pair) => (numeric[pair[0]] && !counted && inFirst ? outdoes(pair) : body.shared(pair)));
  const best = greatest([first, ...rivals], (pair) => body.shared(pair)) ?? first;
  const [source, target] = called(titles, TARGET)[0] === best[0] ? [best[1], best[0]] : best;
  const [sources, targets] = [new Set(body.column(source)), new Set(body.column(target))];

  // A cell may pack several neighbours, as "[1, 2]" does.
  const packed = [...targets].some(
    (cell) => /[,; ]/.test(cell) && cell.match(/[^,; [\]']+/g)?.every((id) => sources.has(id)),
  );
  const refers = 2 * body.shared(best) >= targets.size && (!numeric[target] || /id$/i.test(titles[target] ?? ""));
  const described = body.isUnique(0) ? called(titles, NODE_ATTRIBUTES) : [];
  const keyed = called(titles, "id|node")[0] === 0 && !body.shared(best);
  if (!refers && !packed && described.length > Number(width === 2 && !keyed)) {
    return { refusal: "this is a table of nodes, with a row for each and no edges. Open the table of edges." };
  }
  // "userId" and "movieId" both count from 1.
  const twoSided = numeric[source] === true && best.every((column) => KIND_OF_NODE.test(titles[column] ?? ""));
  const words = open.filter((column) => !numeric[column]);
  const rivalled = best === first ? rivals.some(([a]) => !numeric[a]) : `${words}` !== `${best}`;
  // Columns that share no name are two kinds of node only if nothing else explains them.
  const explained =
    words.length > 2 ||
    numeric[source] !== numeric[target] ||
    body.mostly(source, (cell) => /[,;|]/.test(cell) || targets.has(cell)) ||
    (titles.length > 0 && (body.isUnique(source) || numeric[source] === true));
  const odd = described.includes(source) || body.isMeasure(source) || packed || twoSided || width > 5;
  const unsure = odd || rivalled || (!body.shared(best) && explained);
  return { source, target, twoSided, doubt: unsure && UNSURE };
}

/** A header's ends are believed, unless there are two pairs, or they may be years, ports or other measures. */
function checkEnds(body: Sample, titles: string[], [source = 0, target]: number[]): Guess {
  const twice = called(titles, `${SOURCE}|${TARGET}`).filter((i) => !/id|name|label/i.test(`${titles[i]}`)).length > 3;
  const wordy = titles.filter((_, column) => !body.numeric[column] && !body.isMeasure(column)).length > 1;
  const figures = wordy && body.numeric[source] && /^from$|^start$|port$/i.test(`${titles[source]}`);
  return { source, target, doubt: (twice || figures || body.isMeasure(source)) && UNSURE };
}

/** `titles` is empty without a header. */
export function guessColumns(body: Sample, titles: string[], width: number, fileName: string): Guess {
  const named = namedEnds(titles);
  const numeric = (column: number): boolean => areNumbers(body.column(column));
  const weight = namedWeight(titles, (column) => numeric(column) || /weight/i.test(`${titles[column]}`));
  const ends = named ? checkEnds(body, titles, named) : guessEnds(body, titles, width, weight);
  const shape = !named && (asMatrix(body, titles) ?? (titles.length === 0 && asLists(body, fileName)));
  if (shape && !(shape.twoSided && ends.refusal && titles[0])) return shape;
  // A header that calls a column something else, such as "age", is believed.
  const free = [...range(2, width), ...(body.isMeasure(0) || !body.isUnique(0) ? [0] : [])];
  const next = free.find((column) => column !== ends.source && column !== ends.target) ?? -1;
  const untitled =
    !WORD.test(titles[next]?.replace(/^[VX]\d$/, "") ?? "") &&
    !body.mostly(next, (cell) => UNIX_TIME.test(cell) || (next === 0 && YEAR.test(cell)));
  return { ...ends, weight: weight ?? (untitled && numeric(next) ? next : null) };
}

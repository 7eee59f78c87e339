// What the titles of an edge list's columns mean.
import { quote } from "../format";
import { ReadError } from "./types";

type Pair = readonly [source: string, target: string];

/** These name the ends of an edge wherever they stand. */
const CLEAR: Pair[] = [
  ["source", "target"],
  ["from", "to"],
  ["origin", "destination"],
  ["src", "dst"],
];
const ANY_SOURCE = "source|from|origin|src|orig";
const ANY_TARGET = "target|to|destination|dst|dest|tgt|trg";

/** These might be the names of nodes too. */
const LIKELY: Pair[] = [
  ["(?:node|vertex|id|name|user|person|protein|gene)[1a]", "[a-z]{2,}[2b]"],
  ["u", "v"],
  ["head", "tail"],
  ["start", "end"],
  ["parent", "child"],
  ["citing", "cited"],
  ["sender", "receiver|recipient"],
  ["follower", "followee|followed"],
  ["subject", "object"],
];

const WEIGHTS = [
  "weights?|edgeweight|wt|w",
  "value|count|strength|score|cost|distance|amount|capacity|frequency|freq|flow|rating|length",
];

/** Columns whose title is `word`, give or take case, punctuation and an ending such as "NodeId". */
function named(titles: string[], word: string): number[] {
  const pattern = new RegExp(`^(?:${word})(?:n|node|vertex)?(?:id|name|label)?$`);
  return indices(titles, (title) => pattern.test(title.toLowerCase().replace(/[^\p{L}\d]/gu, "")));
}

/** Columns whose title has `word` at one end, as "origin_airport" does. */
function mentioning(titles: string[], word: string): number[] {
  const pattern = new RegExp(`^(?:${word})[^a-z]|[^a-z](?:${word})$`, "i");
  return indices(titles, (title) => pattern.test(title.replace(/([a-z])([A-Z])/g, "$1 $2")));
}

function indices(titles: string[], test: (title: string) => boolean): number[] {
  return titles.flatMap((title, i) => (test(title) ? [i] : []));
}

function pairsIn(titles: string[], pairs: Pair[], find = named): [number, number][] {
  return pairs.flatMap(([from, to]): [number, number][] => {
    const [[source], [target]] = [find(titles, from), find(titles, to)];
    return source === undefined || target === undefined || source === target ? [] : [[source, target]];
  });
}

export function isClearHeader(cells: string[]): boolean {
  return pairsIn(cells, [[ANY_SOURCE, ANY_TARGET]]).length > 0;
}

function likelyPair(titles: string[]): [number, number] | undefined {
  return pairsIn(titles, [[ANY_SOURCE, ANY_TARGET]], mentioning)[0] ?? pairsIn(titles, LIKELY)[0];
}

export function isLikelyHeader(cells: string[]): boolean {
  return likelyPair(cells) !== undefined || named(cells, "source|target|origin").length > 0;
}

export function weightColumn(titles: string[]): number | undefined {
  const bare = titles.map((title) => title.replace(/\s*[([].*/, ""));
  const exact = WEIGHTS.flatMap((words) => named(bare, words));
  return exact[0] ?? mentioning(titles, "weight|count")[0];
}

/** The source and target columns that a header names, if it names any. */
export function endColumns(titles: string[], line: number): [number, number] | undefined {
  const clear = pairsIn(titles, CLEAR);
  if (clear.length > 1) {
    const options = clear.map((pair) => pair.map((i) => quote(titles[i] ?? "")).join(" → "));
    throw new ReadError(line, `the header is ambiguous: edges could run ${options.join(" or ")}. Choose the columns.`);
  }
  const pair = clear[0] ?? pairsIn(titles, [[ANY_SOURCE, ANY_TARGET]])[0] ?? likelyPair(titles);
  if (pair) return pair;

  const [[source], [target]] = [named(titles, ANY_SOURCE), named(titles, ANY_TARGET)];
  const known = source ?? target;
  if (known === undefined) return undefined;
  const [other, ...more] = otherColumns(titles).filter((i) => i !== known);
  if (other === undefined || more.length > 0) {
    const missing = source === undefined ? "source" : "target";
    throw new ReadError(
      line,
      `the header has ${quote(titles[known] ?? "")} but no ${missing} column. Choose the columns.`,
    );
  }
  return source === undefined ? [other, known] : [known, other];
}

/** The columns that are neither the weight nor a leading row number. */
export function otherColumns(titles: string[]): number[] {
  const numbered = titles.length > 2 && /^(?:|#|id|index|row|edge(?:.?id)?)$/i.test(titles[0] ?? "");
  const weight = weightColumn(titles);
  return [...titles.keys()].filter((i) => i !== weight && !(numbered && i === 0));
}

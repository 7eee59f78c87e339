// What the titles of a table's columns mean.
import { clip } from "../format";

export const YEAR = /^(?:1[6-9]|20)\d\d(?:\d\d|\.0)?$/;
export const WORD = /^(?!(?:n\/?an?|null|none|unknown)$)\p{L}/iu;
export const SOURCE = "source|from|origin|src|orig";
export const TARGET = "target|to|destination|dst|dest|tgt|trg";
const ROLES =
  "u v, head tail, parent child, citing cited, sender receiver|recipient, follower followe[de], subject object, start end";
const ENDS = [
  [SOURCE, TARGET],
  [`(?:${SOURCE})_.+|.+_(?:${SOURCE})`, `(?:${TARGET})_.+|.+_(?:${TARGET})`],
  ["(?:node|vertex|id|name|user|person|protein|gene)_?[1a]", "[a-z]{2,}_?[2b]"],
  ...ROLES.split(", ").map((pair) => pair.split(" ")),
];
const WEIGHTS = [
  "weight",
  "(?:.+_|edge)?weights?|wt|w|gewicht|poids|peso|вес",
  "value",
  "(?:.+_)?(?:count|score)|strength|cost|distance|amount|capacity|freq(?:uency)?|flow|rating|length",
];

/** The columns whose title is one of `words`, give or take case, a unit and an ending such as "NodeId". */
export function called(titles: string[], words = ""): number[] {
  const pattern = new RegExp(`^_?(?:${words})_?(?:n|node|vertex)?_?(?:id|name|label)?_?$`, "i");
  const spelt = titles.map((title) => title.replace(/ [([].*/, "").replace(/(?<=[a-z])(?=[A-Z])|[^\p{L}\d]+/gu, "_"));
  return spelt.flatMap((title, column) => (pattern.test(title) ? [column] : []));
}

/** The columns that a header calls an edge's source and target. */
export function namedEnds(titles: string[]): number[] | undefined {
  const pairs = ENDS.map((pair) => pair.flatMap((words) => called(titles, words).slice(0, 1)));
  return pairs.find((pair) => new Set(pair).size === 2);
}

export function namedWeight(titles: string[], isNumeric: (column: number) => boolean): number | undefined {
  return WEIGHTS.flatMap((words) => called(titles, words)).find(isNumeric);
}

/** Ends a sentence on how a file was read. */
export function usage(titles: string[], weight: number | null | undefined, ends: number[] = []): string {
  const unused = clip(titles.filter((_, column) => column !== weight && !ends.includes(column)).join(", "), 100);
  const used = titles[weight ?? -1];
  return `${used ? `, weights from ${used}` : ""}${unused && `; not used: ${unused}`}.`;
}

/** A header's cells without the marker, since SNAP and NumPy put the header in a comment. */
export function titlesIn(cells: string[], width: number): string[] {
  return cells
    .map((cell) => cell.replace(/^[#%]+\s*/, ""))
    .slice(Number(cells.length > width && /^[#%]$/.test(`${cells[0]}`)));
}

// Has Papa Parse cut a table into rows, and gives each its line number.
import Papa from "papaparse";
import { tidy } from "./builder";
import { namedEnds } from "./titles";
import { type Progress, ReadError, type Separator } from "./types";

export interface Row {
  line: number;
  /** Trimmed, and without empty cells at the end. */
  cells: string[];
  /** Whether it starts as a comment does. */
  marked: boolean;
}

/** Visits every row that is not empty, until `visit` returns false. */
export type Rows = (visit: (row: Row) => unknown, progress?: Progress) => void;

/** The lines that each separator cuts. Tabs may be mere padding, and a comma a decimal mark. */
const SIGNS: [Separator, RegExp][] = [
  ["\t", /^(?!\d+ +\d+\t|.*[,;]\t).*\t/],
  [";", /;/],
  [",", /^(?![^\s,]+\s+[^\s,]+\s+\p{Sc}?-?[\d.]+,[\d.]+$).*,/u],
  ["|", /\|/],
];
const NETWORKX_DATA = /[ \t,;]\{(?:'.*)?\} *$/gm;

export function guessSeparator(text: string): Separator {
  const head = text
    .slice(0, 50_000)
    .replace(NETWORKX_DATA, "")
    .replace(/"[^"]*"/g, "_");
  const lines = head.match(/^(?! *[#%]+\s).*[^\s,;].*/gm) ?? [];
  // The last lines are the likeliest to be data, however long the title is.
  const tail = lines.slice(lines.length >> 1);
  const fitting = SIGNS.filter(([, sign]) => 2 * tail.filter((line) => sign.test(line)).length >= tail.length);
  const [found = " "] = fitting.find(([mark]) => namedEnds(lines[0]?.split(mark) ?? [])) ?? fitting[0] ?? [];
  return found === "\t" && tail.some((line) => /^\S+ +\S+$/.test(line)) ? " " : found;
}

/** Rewrites what tools and people add to a table as plain CSV. Every line keeps its number. */
function plain(text: string, separator: Separator): string {
  // `#rust` at the end of row after row is a name. R quotes every name, so its bare NA is a blank.
  const spaced = separator === " " && !/(?:\s#\w\S*$\n?.*){2}/m.test(text.slice(0, 4096));
  const bare = (/^".*\n"/.test(text) ? text.replace(/(?<=[\n,; ])NA(?=[,; ]["\dN-]|$)/gm, '" "') : text)
    .replace(/^ *[#%]+\s.*/gm, (comment) => comment.replace(/["']/g, ""))
    .replace(NETWORKX_DATA, (data) => separator + (/'weight': (?:np\.\w+\()?([^,)}]+)/.exec(data)?.[1] ?? ""))
    .replace(spaced ? /^([^\s"#%]+[ \t][^"\n]*?\S)[ \t]+[#%].*/gm : /^([\d \t,;.]+\d) +#.*/gm, "$1");
  if (separator === " ") return bare.replace(/[\t\u00a0]/g, " ");
  // A quote counts only straight after a separator, and must then enclose the cell, as "Weird Al" Yankovic's does not.
  const [start, other] = [`(?<=^|[${separator}])`, `[^"\\n${separator}]`];
  return bare
    .replace(new RegExp(`${start} +(?="[^"])`, "gm"), "")
    .replace(new RegExp(`${start}"(${other}+)"( \\w${other}*)`, "gm"), '"""$1""$2"');
}

export function rowsOf(source: string, delimiter: Separator): Rows {
  const text = plain(source, delimiter);
  const quoteChar = /^'[^'\n]+'[ \t,;|]/m.test(text.slice(0, 2000)) ? "'" : '"';
  return (visit, progress) => {
    let line = 1;
    const step = ({ data, errors, meta }: Papa.ParseStepResult<string[]>, parser: Papa.Parser): void => {
      if (errors.length > 0) throw new ReadError(line, "a quote opens here, and does not close at the end of a cell.");
      const cells = data.filter((cell) => cell !== "" || delimiter !== " ").map(tidy);
      while (cells.at(-1) === "") cells.pop();
      if (cells.length > 0 && visit({ line, cells, marked: /^[#%]/.test(cells[0] ?? "") }) === false) parser.abort();
      for (const cell of data) if (cell.includes("\n")) line += cell.split("\n").length - 1;
      if (++line % 50_000 === 0) progress?.(meta.cursor / text.length);
    };
    Papa.parse<string[]>(text, { delimiter, quoteChar, escapeChar: quoteChar, newline: "\n", fastMode: false, step });
  };
}

// Has Papa Parse cut a table into rows, and gives each its line number.
import { transpose } from "d3-array";
import Papa from "papaparse";
import { tidy } from "./builder";
import { namedEnds } from "./titles";
import { type Progress, ReadError, type Separator } from "./types";

export interface Row {
  line: number;
  /** Trimmed, and without empty cells at the end. */
  cells: string[];
  /** Whether it starts as a comment does, and whether a space follows the mark. */
  marked: boolean;
  spaced: boolean;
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

/** The attributes in NetworkX's last field, as in `{'cost': 4}`. */
export function dataKeys(text: string): string[] {
  return [...new Set(text.match(NETWORKX_DATA)?.flatMap((data) => data.match(/(?<=[{ ]')[\w ]+(?=':)/g) ?? []))];
}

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

/** An edge_index is two long rows of numbers, below pandas' own if it wrote them. Gives a row for each column. */
export function turn(text: string, separator: Separator): string | undefined {
  if (!/^\s*(?:,?0,1,2,3.*\n)?(?:[\w".+]*[ \t,;][\d.e+ \t,;]+\n\s*){2}$/i.test(`${text}\n`)) return undefined;
  const rows = (text.match(/.*\d.*/g) ?? []).map((line) => line.trim().split(separator === " " ? /\s+/ : separator));
  if (!rows.every(({ length }) => length > 3 && length === rows[0]?.length)) return undefined;
  return transpose(rows)
    .map((cells) => cells.join(separator))
    .join("\n");
}

/** Rewrites what tools and people add to a table as plain CSV. Every line keeps its number. */
function plain(text: string, separator: Separator): string {
  const fields = dataKeys(text).map((key) => new RegExp(`'${key}': (?:np\\.\\w+\\()?'?([^,)}'"#%]+)`));
  // `#rust` at the end of row after row is a name. R quotes every name, so its bare NA is a blank.
  const spaced = separator === " " && !/(?:\s#\w\S*$\n?.*){2}/m.test(text.slice(0, 4096));
  const bare = (/^".*\n"/.test(text) ? text.replace(/(?<=[\n,; ])NA(?=[,; ]["\dN-]|$)/gm, '" "') : text)
    .replace(/^ *[#%]+\s.*/gm, (comment) => comment.replace(/([,;\t]"[^"]*"(?=[,;\t]|$))|["']/g, "$1"))
    .replace(NETWORKX_DATA, (data) => fields.map((field) => `${separator}"${field.exec(data)?.[1] ?? " "}"`).join(""))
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
      const [marked, spaced] = [/^[#%]/.test(cells[0] ?? ""), /^[#%]+(?:[\s-]|$)/.test(cells[0] ?? "")];
      if (cells.length > 0 && visit({ line, cells, marked, spaced }) === false) parser.abort();
      for (const cell of data) if (cell.includes("\n")) line += cell.split("\n").length - 1;
      if (++line % 50_000 === 0) progress?.(meta.cursor / text.length);
    };
    Papa.parse<string[]>(text, { delimiter, quoteChar, escapeChar: quoteChar, newline: "\n", fastMode: false, step });
  };
}

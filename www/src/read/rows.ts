// Cuts the text of an edge list into rows of cells, each with its line number.
import Papa from "papaparse";
import { quote } from "../format";
import { tidy } from "./builder";
import { type Line, linesOf } from "./text";
import { isClearHeader } from "./titles";
import { type Progress, ReadError } from "./types";

/** " " stands for any run of spaces and tabs. */
export type Delimiter = "\t" | ";" | "," | "|" | " ";

export interface Dialect {
  delimiter: Delimiter;
  quoteChar: '"' | "'";
}

export interface Row {
  line: number;
  /** Trimmed, and without empty cells at the end. A comment's cells lack its marker. */
  cells: string[];
  comment: boolean;
}

export const SAMPLE_SIZE = 500;
export const MAX_TITLE_ROWS = 20;
const MAX_LINES_IN_A_CELL = 20;
const DELIMITERS = ["\t", ";", ",", "|"] as const;
const SPREADSHEET_ERROR = /^#(?:N\/A|NAME\?|(?:DIV\/0|NULL|NUM|REF|VALUE|SPILL)!)$/;
const COMMENT = /^\s*[#%]+/;
const SEP_LINE = /^"?sep=([\t;,|])"?\s*$/i;
const QUOTED = /"(?:[^"]|"")*"/g;
const NETWORKX_DATA = /\s\{(?:'.*)?\}\s*$/;

function sampleLines(text: string): string[] {
  const sample: string[] = [];
  for (const line of linesOf(text)) {
    if (/[^\s,;]/.test(line.text) && !COMMENT.test(line.text)) sample.push(line.text.trim());
    if (sample.length === SAMPLE_SIZE) break;
  }
  return sample;
}

/** Whether `delimiter` is what separates this line's fields, and not part of one. */
function separates(delimiter: Delimiter, line: string): boolean {
  if (delimiter === "," && /^[^\s,]+\s+[^\s,]+\s+-?[\d.]+,\d+$/.test(line)) return false;
  if (delimiter === "\t" && /[,;]\t|^\d+ +\d+\t/.test(line)) return false;
  return line.includes(delimiter);
}

export function detectDialect(text: string): Dialect {
  const sample = sampleLines(text);
  const most = (test: (line: string) => boolean, lines: string[]): boolean =>
    lines.filter(test).length * 2 >= lines.length;
  const quoteChar = most((line) => /^'[^']+'[\s,;|]/.test(line), sample) ? "'" : '"';
  const declared = SEP_LINE.exec(sample[0] ?? "")?.[1];
  if (declared) return { delimiter: declared as Delimiter, quoteChar };

  // The last lines are the likeliest to be data, however long the title is.
  const tail = sample
    .slice(Math.floor(sample.length / 2))
    .map((line) => line.replace(QUOTED, "_").replace(NETWORKX_DATA, ""));
  const titled = (delimiter: Delimiter): boolean =>
    most((line) => line.includes(delimiter), tail) &&
    sample.slice(0, MAX_TITLE_ROWS).some((line) => isClearHeader(line.split(delimiter)));
  const found =
    DELIMITERS.find(titled) ?? DELIMITERS.find((delimiter) => most((line) => separates(delimiter, line), tail));
  const tabsAndSpaces =
    found === "\t" &&
    tail.some((line) => /^\S+ +\S+(?: +\S+)?$/.test(line)) &&
    !tail.some((line) => line.includes("\t") && /\S +\S/.test(line));
  return { delimiter: found && !tabsAndSpaces ? found : " ", quoteChar };
}

/** Drops a comment after the data, and reduces NetworkX's `{'weight': 3}` to its weight. */
function withoutTrailer(text: string, delimiter: Delimiter): string {
  const bare = text.replace(NETWORKX_DATA, (data) => {
    const weight = /'weight':\s*(?:np\.\w+\()?([^,)}]+)/.exec(data)?.[1];
    return weight ? delimiter + weight : "";
  });
  const comment = delimiter === " " ? /^(\s*[^\s"]+\s+[^"]+?)\s+[#%].*/ : /^([\d\s,;.]+\d) +#.*/;
  return bare.replace(comment, "$1");
}

/** Splits text in which quotes mean nothing. */
function cut(text: string, delimiter: Delimiter): string[] {
  return delimiter === " " ? text.trim().split(/\s+/) : text.split(delimiter);
}

/** The cells of one record, or null while a quote in it is still open. */
function split({ text, line }: Line, { delimiter, quoteChar }: Dialect): string[] | null {
  const spaced = delimiter === " ";
  if (!text.includes(quoteChar)) return cut(text, delimiter);
  // Papa Parse sees a quote only straight after a delimiter, so take out the padding first.
  const quoted = `${quoteChar}(?:[^${quoteChar}]|${quoteChar}{2})*${quoteChar}`;
  const padding = spaced ? "\\s+" : `(?<=^|[${delimiter}]) +`;
  const tight = (spaced ? text.trim() : text).replace(
    new RegExp(`(${quoted})|${padding}`, "g"),
    (_, cell?: string) => cell ?? (spaced ? " " : ""),
  );
  const { data, errors } = Papa.parse<string[]>(tight.replace(/ +$/, ""), {
    delimiter,
    quoteChar,
    newline: "\n",
  });
  if (errors.some((error) => error.code === "InvalidQuotes")) {
    // Paired quotes that do not enclose a whole cell are part of a name, as in "Weird Al" Yankovic.
    const cells = cut(text, delimiter);
    if (!text.includes("\n") && cells.every((cell) => cell.split(quoteChar).length % 2 === 1)) return cells;
    throw new ReadError(line, `a quote is out of place in ${quote(text)}.`);
  }
  return errors.length > 0 ? null : (data[0] ?? []);
}

function trimmed(cells: string[]): string[] {
  const result = cells.map(tidy);
  while (result.at(-1) === "") result.pop();
  return result;
}

/** Every row that is not empty. */
export function* rowsOf(text: string, dialect: Dialect, progress?: Progress): Generator<Row, void> {
  const { delimiter } = dialect;
  const lines = linesOf(text, progress);
  for (const { line, text: first } of lines) {
    if (SEP_LINE.test(first) || (COMMENT.test(first) && !isSpreadsheetError(cut(first, delimiter)[0] ?? ""))) {
      yield { line, cells: trimmed(cut(first.replace(COMMENT, "").trim(), delimiter)), comment: true };
      continue;
    }
    let record = /[{#%]/.test(first) ? withoutTrailer(first, delimiter) : first;
    let cells = split({ line, text: record }, dialect);
    for (let extra = 0; cells === null; extra++) {
      const next = lines.next();
      if (next.done || extra === MAX_LINES_IN_A_CELL) {
        throw new ReadError(line, "a quote opens here and is never closed.");
      }
      record += `\n${next.value.text}`;
      cells = split({ line, text: record }, dialect);
    }
    cells = trimmed(cells);
    if (cells.length > 0) yield { line, cells, comment: false };
  }
}

export function isSpreadsheetError(cell: string): boolean {
  return SPREADSHEET_ERROR.test(cell);
}

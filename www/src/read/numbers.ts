// Numbers as people and spreadsheets write them.
import { quote } from "../format";
import type { Notes } from "./notes";
import { type DecimalMark, type Located, ReadError } from "./types";

const FORMS: Record<DecimalMark, RegExp> = {
  ".": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ",": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};
const CURRENCY = / ?(?:[A-Z]{0,2}\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr|Rs)\b\.?|zł|Kč) ?/u;
export const MISSING = /^(?:#?n\/?a|null|none)?$/i;

/** The value of `text` where `mark` is the decimal mark and the other groups thousands, or NaN. */
function parseNumber(text: string, mark: DecimalMark): number {
  if (mark === "." && /^\d+\.\d+$/.test(text)) return Number(text);
  const plain = text
    .normalize("NFKC")
    .replace(/^\((.*\p{Sc}.*)\)$/u, "-$1")
    .replace(/^\p{Sc} *-$/u, "0")
    .replace(CURRENCY, "")
    .replace("−", "-")
    .replace(/(?<=\d)[ '’](?=\d{3}(?!\d))/g, "");
  if (!FORMS[mark].test(plain)) return Number.NaN;
  return Number(plain.replaceAll(mark === "." ? "," : ".", "").replace(",", "."));
}

export function isNumber(text: string): boolean {
  return /^\d+(?:\.\d+)?$/.test(text) || !Number.isNaN(parseNumber(text, ".")) || !Number.isNaN(parseNumber(text, ","));
}

/** Whether these are numbers, some perhaps missing or mistyped, and not text. */
export function areNumbers(values: string[]): boolean {
  const given = values.filter((value) => !MISSING.test(value)).slice(0, 1000);
  return given.length > 0 && 2 * given.filter(isNumber).length >= given.length;
}

/** Spreadsheets and NumPy write the id 12 as 12.0 or 1.2E+01. Returns "12" for those. */
export function wholeId(text: string): string {
  if (!/^\d+\.(?:0{1,2}|0{4,})$|^\d(?:\.\d+)?e\+\d+$/i.test(text)) return text;
  return Number.isSafeInteger(Number(text)) ? String(Number(text)) : text;
}

/** A column of weights. "1,234" may be a thousand or little more than one, so it waits for a value that shows which. */
export class Weights {
  private readonly values: number[] = [];
  private readonly waiting: { edge: number; at: Located; text: string }[] = [];
  private numBlank = 0;
  private sawHundreds = false;

  /** `mark` is the decimal mark, once the user, the format or a value has settled it. */
  constructor(
    private readonly notes: Notes,
    public mark?: DecimalMark,
  ) {}

  push(text: string, at: Located): void {
    const blank = MISSING.test(text);
    if (!blank && !isNumber(text)) throw new ReadError(at.line, `the weight ${quote(text)} is not a number.`);
    const value = blank ? 1 : this.parse(text, at);
    if (!Number.isFinite(Math.fround(value))) {
      const why = value ? "is too large for float32" : `does not have the decimal mark “${this.mark}”`;
      throw new ReadError(at.line, `the weight ${quote(text)} ${why}.`);
    }
    if (blank) this.notes.tally("Used weight 1 for # with none", "edge", at);
    this.numBlank += Number(blank);
    this.values.push(value);
  }

  /** `usual` is the mark that goes with the file's separator. */
  finish(usual: DecimalMark = "."): Float32Array | null {
    const [first] = this.waiting;
    if (first && !this.mark) {
      this.mark = usual;
      const said = `The weight ${quote(first.text)} on line ${first.at.line} is read as ${parseNumber(first.text, usual)}.`;
      // Among whole hundreds, or as money, it may well be a thousand.
      if (first.text.includes(usual) && !this.sawHundreds && !CURRENCY.test(first.text)) this.notes.remarks.push(said);
      else this.notes.doubts.push(`${said} Check the decimal mark.`);
    }
    for (const { edge, text } of this.waiting) this.values[edge] = parseNumber(text, this.mark ?? usual);
    return this.numBlank < this.values.length ? Float32Array.from(this.values) : null;
  }

  private parse(text: string, at: Located): number {
    this.sawHundreds ||= /^-?\d{3}$/.test(text);
    if (/^-?\d+$/.test(text)) return Number(text);
    if (this.mark) return parseNumber(text, this.mark);
    const [point, comma] = [parseNumber(text, "."), parseNumber(text, ",")];
    if (Number.isNaN(point) || Number.isNaN(comma)) this.mark = Number.isNaN(point) ? "," : ".";
    else if (point !== comma) this.waiting.push({ edge: this.values.length, at, text });
    return this.mark === "," ? comma : point;
  }
}

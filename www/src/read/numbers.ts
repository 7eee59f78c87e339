// Numbers as people and spreadsheets write them.
import { quote } from "../format";
import type { Notes } from "./notes";
import { type DecimalMark, type Located, ReadError } from "./types";

const FORMS: Record<DecimalMark, RegExp> = {
  ".": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ",": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};
const CURRENCY = / ?(?:[A-Z]{0,2}\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr|Rs)\b\.?|zł|Kč) ?/u;
/** So many values that all end in exactly three digits, among whole hundreds, are thousands and not decimals. */
const CONVINCING = 30;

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
  return /^\d+$/.test(text) || !Number.isNaN(parseNumber(text, ".")) || !Number.isNaN(parseNumber(text, ","));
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
    const blank = text === "" || text === "NA";
    const value = blank ? 1 : this.parse(text, at);
    if (blank) this.notes.tally("Used weight 1 for # with none", "edge", at);
    this.numBlank += Number(blank);
    this.values.push(value);
    if (Number.isFinite(Math.fround(value))) return;
    const why = isNumber(text) ? `does not have the decimal mark ${quote(`${this.mark}`)}` : "is not a number";
    throw new ReadError(
      at.line,
      `the weight ${quote(text)} ${Number.isNaN(value) ? why : "is too large for float32"}.`,
    );
  }

  /** `usual` is the mark that goes with the file's separator. */
  finish(usual: DecimalMark = "."): Float32Array | null {
    const [first] = this.waiting;
    if (first && !this.mark) {
      const thousands = this.sawHundreds && this.waiting.length >= CONVINCING;
      this.mark = thousands ? (first.text.includes(",") ? "." : ",") : usual;
      const said = `The weight ${quote(first.text)} on line ${first.at.line} is read as ${parseNumber(first.text, this.mark)}.`;
      if (thousands || (first.text.includes(usual) && !CURRENCY.test(first.text))) this.notes.remarks.push(said);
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

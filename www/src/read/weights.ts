import { number, quote } from "../format";
import type { Notes } from "./notes";
import { parseNumber } from "./numbers";
import { type DecimalMark, ReadError } from "./types";

/** So many values that all end in exactly three digits are thousands, not decimals. */
const CONVINCING = 30;

/** Returns `value`, which was read from `text`, if it can be a weight. */
export function checkWeight(value: number, text: string, line: () => number): number {
  if (Number.isFinite(Math.fround(value))) return value;
  const fault = Number.isNaN(value) ? "is not a number" : "is too large for float32";
  throw new ReadError(line(), `the weight ${quote(text)} ${fault}.`);
}

/**
 * A column of weights. "1,234" may be a thousand or little more than one, so such values wait
 * until the rest of the column has shown which mark is the decimal one.
 */
export class WeightColumn {
  private readonly values: number[] = [];
  private readonly waiting: { at: number; line: number; text: string }[] = [];
  private readonly marksSeen = new Set<DecimalMark>();
  private sawWhole = false;
  private sawAny = false;

  constructor(
    private readonly notes: Notes,
    private readonly chosen: DecimalMark | undefined,
    /** The mark to assume when nothing in the column speaks against it. */
    private readonly usual: DecimalMark,
  ) {}

  push(text: string, line: number): void {
    if (text === "") this.notes.tally("Used weight 1 for # with none", "edge", line);
    else this.sawAny = true;
    const value = text === "" ? 1 : this.parse(text, line);
    this.values.push(checkWeight(value, text, () => line));
  }

  finish(): Float32Array | null {
    const [first] = this.waiting;
    if (first) {
      const mark = this.settle(first.text, first.line);
      for (const { at, text } of this.waiting) this.values[at] = parseNumber(text, mark);
    }
    return this.sawAny ? Float32Array.from(this.values) : null;
  }

  private parse(text: string, line: number): number {
    if (/^-?\d+$/.test(text)) {
      this.sawWhole = true;
      return Number(text);
    }
    if (this.chosen) return parseNumber(text, this.chosen);
    const point = parseNumber(text, ".");
    const comma = parseNumber(text, ",");
    if (Number.isNaN(point) || Number.isNaN(comma)) {
      this.marksSeen.add(Number.isNaN(point) ? "," : ".");
      return Number.isNaN(point) ? comma : point;
    }
    if (point !== comma) this.waiting.push({ at: this.values.length, line, text });
    return point;
  }

  private settle(text: string, line: number): DecimalMark {
    const [seen] = this.marksSeen;
    if (seen && this.marksSeen.size === 1) return seen;
    const written: DecimalMark = text.includes(",") ? "," : ".";
    const other: DecimalMark = written === "," ? "." : ",";
    const thousands = this.sawWhole && this.waiting.length >= CONVINCING;
    if (seen || (!thousands && written !== this.usual)) {
      const readings = `${parseNumber(text, written)} or ${parseNumber(text, other)}`;
      throw new ReadError(
        line,
        `the weight ${quote(text)} is ambiguous: it could be ${readings}. Choose the decimal mark.`,
      );
    }
    const mark = thousands ? other : written;
    const value = parseNumber(text, mark);
    const size = thousands ? `${value}, with a thousands separator` : `about ${number(value)}`;
    this.notes.remark(`Read the weight ${quote(text)} on line ${line} as ${size}.`);
    return mark;
  }
}

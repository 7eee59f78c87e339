import type { DecimalMark } from "./types";

const FORMS: Record<DecimalMark, RegExp> = {
  ".": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ",": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};

/** The value of `text` where `mark` is the decimal mark and the other groups thousands, or NaN. */
export function parseNumber(text: string, mark: DecimalMark): number {
  const plain = text
    .normalize("NFKC")
    .replace("−", "-")
    .replace(/(?<=\d)[ '’](?=\d{3}(?!\d))/g, "");
  if (!FORMS[mark].test(plain)) return Number.NaN;
  return Number(plain.replaceAll(mark === "." ? "," : ".", "").replace(",", "."));
}

export function isNumber(text: string): boolean {
  return !Number.isNaN(parseNumber(text, ".")) || !Number.isNaN(parseNumber(text, ","));
}

/** Spreadsheets and NumPy write the id 12 as 12.0 or 1.2E+01. Returns "12" for those. */
export function wholeId(text: string): string {
  if (!/^\d+\.(?:0{1,2}|0{4,})$|^\d(?:\.\d+)?e\+\d+$/i.test(text)) return text;
  return Number.isSafeInteger(Number(text)) ? String(Number(text)) : text;
}

import { type Progress, ReadError } from "./types";

const ARCHIVES: [signature: number[], kind: string][] = [
  [[0x1f, 0x8b], "a gzip archive"],
  [[0x50, 0x4b, 0x03, 0x04], "a zip archive or a workbook"],
  [[0xd0, 0xcf, 0x11, 0xe0], "a workbook"],
];

function startsWith(bytes: Uint8Array, signature: number[]): boolean {
  return signature.every((byte, i) => bytes[i] === byte);
}

function decodeBytes(bytes: Uint8Array): string {
  // Without a byte-order mark, UTF-16 shows in the zero halves of its first characters.
  if (startsWith(bytes, [0xff, 0xfe]) || (bytes[0] && bytes[1] === 0 && bytes[3] === 0)) {
    return new TextDecoder("utf-16le").decode(bytes);
  }
  if (startsWith(bytes, [0xfe, 0xff]) || (bytes[1] && bytes[0] === 0 && bytes[2] === 0)) {
    return new TextDecoder("utf-16be").decode(bytes);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** A file's text, with LF line ends and without a Markdown fence. Line numbers are preserved. */
export function decode(bytes: Uint8Array): string {
  for (const [signature, kind] of ARCHIVES) {
    if (startsWith(bytes, signature)) {
      throw new ReadError(null, `This is ${kind}. Unpack it, or save it as CSV.`);
    }
  }
  const text = decodeBytes(bytes).replace(/\r\n?/g, "\n");
  const nul = text.indexOf("\0");
  if (nul >= 0) {
    throw new ReadError(lineAt(text, nul), "there is a NUL byte, so this is not plain text.");
  }
  return /^\s*```/.test(text) ? text.replace(/^ *```.*$/gm, "") : text;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let i = text.indexOf("\n"); i >= 0 && i < offset; i = text.indexOf("\n", i + 1)) line++;
  return line;
}

export interface Line {
  line: number;
  text: string;
}

export function* linesOf(text: string, progress?: Progress): Generator<Line, void> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    if (line % 50_000 === 0) progress?.(start / text.length);
    yield { line, text: text.slice(start, end) };
    start = end + 1;
  }
}

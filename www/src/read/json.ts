import {
  findNodeAtLocation,
  type JSONPath,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { quote } from "../format";
import { lineAt } from "./text";
import { ReadError } from "./types";

const LENIENT = { allowTrailingComma: true };

/** Python's NaN and Infinity, which JSON lacks, and integers too long for a double. Strings are matched to pass them. */
const LOSSY = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|(NaN|-?Infinity|(?<![\d.-])-?\d{16,})(?:\.0)?(?![\d.e])/gi;
const quoted = (text: string): string => text.replace(LOSSY, (all, bare?: string) => (bare ? `"${bare}"` : all));

/** Parses JSON, comments and trailing commas allowed, and names the line of a fault. */
export function parseJson(source: string): unknown {
  const text = quoted(source);
  try {
    return JSON.parse(text);
  } catch {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, LENIENT);
    const [first] = errors;
    if (!first) return value;
    const cause = printParseErrorCode(first.error).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
    const rest = text.slice(first.offset, first.offset + 20).split("\n")[0];
    const where = rest ? `at ${quote(rest)}` : "where the file ends";
    throw new ReadError(lineAt(text, first.offset), `the JSON is broken ${where}: ${cause.toLowerCase()}.`);
  }
}

export function lineOfPath(source: string, path: JSONPath): number {
  const text = quoted(source);
  const tree = parseTree(text, [], LENIENT);
  return lineAt(text, (tree && findNodeAtLocation(tree, path)?.offset) ?? 0);
}

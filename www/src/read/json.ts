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

/** Python writes NaN and Infinity, which JSON lacks. As strings they do no harm outside the weights. */
function quoteNonNumbers(text: string): string {
  return text.replace(/"(?:[^"\\\n]|\\.)*"|(NaN|-?Infinity)/g, (all, bare?: string) => (bare ? `"${bare}"` : all));
}

/** Parses JSON, comments and trailing commas allowed, and names the line of a fault. */
export function parseJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    const errors: ParseError[] = [];
    const text = quoteNonNumbers(source);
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
  const text = quoteNonNumbers(source);
  const tree = parseTree(text, [], LENIENT);
  return lineAt(text, (tree && findNodeAtLocation(tree, path)?.offset) ?? 0);
}

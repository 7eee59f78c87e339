import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";

/**
 * A file's text, with LF line ends and without a Markdown fence. Line numbers are preserved.
 * A byte-order mark overrules `encoding`.
 */
export function decode(bytes: Uint8Array, encoding = "utf-8"): string {
  const text = legacyHookDecode(bytes, encoding).replace(/\r\n?/g, "\n");
  return /^\s*```/.test(text) ? text.replace(/^ *```.*$/gm, "") : text;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let i = text.indexOf("\n"); i >= 0 && i < offset; i = text.indexOf("\n", i + 1)) line++;
  return line;
}

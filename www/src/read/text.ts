import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";

/** What an XML file declares, or UTF-8. A declaration that can be read as ASCII is not in UTF-16. */
export function encodingOf(bytes: Uint8Array): string {
  return /^\s*<\?xml[^>]* encoding *= *["'](?!utf)([\w-]+)/i.exec(decode(bytes.subarray(0, 200)))?.[1] ?? "utf-8";
}

/** A file's lines, ending in LF and without a Markdown fence. A byte-order mark overrules `encoding`. */
export function decode(bytes: Uint8Array, encoding = "utf-8"): string {
  const text = legacyHookDecode(bytes, encoding).replace(/\r\n?/g, "\n");
  return /^\s*```/.test(text) ? text.replace(/^ *```.*$/gm, "") : text;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let i = text.indexOf("\n"); i >= 0 && i < offset; i = text.indexOf("\n", i + 1)) line++;
  return line;
}

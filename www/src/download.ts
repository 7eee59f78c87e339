import Papa from "papaparse";
import type { NamedGraph } from "./graph/types";

export type Column = [title: string, values: ArrayLike<number | string>];

/** One row for each node. A name that a spreadsheet would run as a formula gets a leading apostrophe. */
function toCsv(names: string[], columns: Column[]): string {
  const cell = (value: number | string | undefined): number | string | undefined =>
    typeof value === "number" ? Number(value.toPrecision(7)) : value;
  const data = names.map((name, node) => [name, ...columns.map(([, values]) => cell(values[node]))]);
  const fields = ["node", ...columns.map(([title]) => title)];
  return Papa.unparse({ fields, data }, { escapeFormulae: /^[=+\-@\t\r]/ });
}

export function downloadFile(fileName: string, content: Uint8Array | Blob): void {
  const blob = content instanceof Blob ? content : new Blob([content.slice()]);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function downloadCsv(fileName: string, { names, ids }: NamedGraph, columns: Column[]): void {
  const text = toCsv(names, ids ? [["id", ids], ...columns] : columns);
  // Without a byte-order mark, Excel does not read the names as UTF-8.
  downloadFile(fileName, new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
}

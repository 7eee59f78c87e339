import Papa from "papaparse";
import type { NamedGraph } from "./graph/types";

type Cell = number | bigint | string | undefined;
export type Column = [title: string, values: ArrayLike<Cell>];

/** A name that a spreadsheet would run as a formula gets a leading apostrophe. */
function toCsv(columns: Column[]): string {
  const cell = (value: Cell): Cell => (typeof value === "number" ? Number(value.toPrecision(7)) : value);
  const data = Array.from(columns[0]?.[1] ?? [], (_, row) => columns.map(([, values]) => cell(values[row])));
  return Papa.unparse({ fields: columns.map(([title]) => title), data }, { escapeFormulae: /^[=+\-@\t\r]/ });
}

export function downloadFile(fileName: string, content: Uint8Array | Blob): void {
  const blob = content instanceof Blob ? content : new Blob([content.slice()]);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function downloadTable(fileName: string, columns: Column[]): void {
  // Without a byte-order mark, Excel does not read the names as UTF-8.
  downloadFile(fileName, new Blob(["\ufeff", toCsv(columns), "\r\n"], { type: "text/csv" }));
}

/** One row for each node. */
export function downloadCsv(fileName: string, { names, ids }: NamedGraph, columns: Column[]): void {
  downloadTable(fileName, [["node", names], ...(ids ? [["id", ids] satisfies Column] : []), ...columns]);
}

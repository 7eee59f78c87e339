// Writes results into docs/performance.md.
import { readFileSync, writeFileSync } from "node:fs";
import { inRoot } from "../scripts/lib/paths.mjs";

export const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

/** Replaces what stands between the page's two markers of this name. */
export function fillIn(name, markdown) {
  const [page, start, end] = [inRoot("docs/performance.md"), `<!-- ${name} -->`, `<!-- /${name} -->`];
  const [before, , after] = readFileSync(page, "utf8").split(new RegExp(`${start}|${end}`));
  if (after === undefined) throw new Error(`docs/performance.md needs the lines ${start} and ${end}`);
  writeFileSync(page, `${before}${start}\n\n${markdown}\n\n${end}${after}`);
  console.log(markdown);
}

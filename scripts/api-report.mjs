// Compares the published types, without their comments, with docs/api-report.txt. --write updates the report.
import { readFileSync, writeFileSync } from "node:fs";
import ts from "typescript";
import { inRoot } from "./lib/paths.mjs";
import { attempt } from "./lib/process.mjs";

const REPORT = inRoot("docs", "api-report.txt");
const ENTRIES = { strew: "index.d.ts", "strew/nn": "nn.d.ts", "strew/train": "train.d.ts", "strew/onnx": "onnx.d.ts" };

/** One statement after another in alphabetical order, so that moving a type between source files changes nothing. */
function surface(file) {
  const source = ts.createSourceFile(file, readFileSync(inRoot("dist", file), "utf8"), ts.ScriptTarget.Latest);
  const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });
  const statements = source.statements.map((node) => printer.printNode(ts.EmitHint.Unspecified, node, source));
  return statements.sort().join("\n");
}

const report = Object.entries(ENTRIES)
  .map(([name, file]) => `// ${name}\n\n${surface(file)}\n`)
  .join("\n");

if (process.argv.includes("--write")) {
  writeFileSync(REPORT, report);
} else if (readFileSync(REPORT, "utf8").replaceAll("\r\n", "\n") !== report) {
  const current = inRoot("build", "api-report.txt");
  writeFileSync(current, report);
  await attempt("git", ["--no-pager", "diff", "--no-index", REPORT, current]);
  console.error("The published types have changed. If that is meant, run: npm run api:update");
  process.exitCode = 1;
}

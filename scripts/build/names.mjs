// Writes js/core/generated/: the names that TypeScript shares with Rust. Each is written once, in a Rust table.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { inRoot } from "../lib/paths.mjs";
import { Failure } from "../lib/process.mjs";

/** The file of each table that becomes a union of strings, and the line that opens it if that is not its enum's. */
const UNIONS = {
  Activation: ["pointwise/table.rs"],
  Binary: ["pointwise/table.rs"],
  Bounds: ["ops/choices.rs"],
  Code: ["error.rs"],
  Combine: ["ops/choices.rs"],
  Distribution: ["ops/choices.rs"],
  DType: ["dtype.rs"],
  EdgeOp: ["ops/choices.rs"],
  Extreme: ["ops/choices.rs"],
  Nan: ["ops/choices.rs"],
  Normalize: ["engine/graph.rs"],
  Reduce: ["reduce.rs", "reductions! {"],
  Unary: ["pointwise/table.rs"],
};

/** The unions that are also lists at run time, since each of their names is a method of a tensor. */
const LISTS = { Activation: "ACTIVATIONS", Binary: "BINARIES", Reduce: "REDUCTIONS", Unary: "UNARIES" };

/** `Variant = "name"`, `Variant(setting) = "name"` or `"name" =>`, at the start of a line. */
const ROW = /^\s*(?:[A-Z]\w*(?:\([^)]*\))? = "(\w+)"|"(\w+)" =>|([A-Z]\w*),$)/gm;

/** As strum spells a variant. */
function spell(opening, variant) {
  if (opening.includes("Kind")) return variant;
  return opening.includes("Code") ? variant.replace(/\B[A-Z]/g, "_$&").toUpperCase() : variant.toLowerCase();
}

/** The names in the block that the line `opening` begins. The block ends at the next brace with its indentation. */
async function namesIn(file, opening) {
  const lines = (await readFile(inRoot("src", file), "utf8")).split(/\r?\n/);
  const start = lines.findIndex((line) => line.trim() === opening);
  const end = lines.indexOf(lines[start]?.replace(opening, "}"), start);
  const names = [...lines.slice(start, end).join("\n").matchAll(ROW)].map(
    ([, variant, op, bare]) => variant ?? op ?? spell(opening, bare),
  );
  if (start < 0 || end < 0 || names.length === 0) throw new Failure(`src/${file} has no table "${opening}"`);
  return names;
}

async function namesFile() {
  const lines = [];
  for (const [name, [file, opening = `pub enum ${name} {`]] of Object.entries(UNIONS)) {
    const names = await namesIn(file, opening);
    lines.push(`export type ${name}Name = "${names.join('" | "')}";`);
    if (LISTS[name]) lines.push(`export const ${LISTS[name]}: readonly string[] = ${JSON.stringify(names)};`);
  }
  const list = async (...table) => JSON.stringify(await namesIn(...table));
  return [
    ...lines,
    "/** Rust passes a dtype as its position here. */",
    `export const DTYPES: readonly DTypeName[] = ${await list("dtype.rs", "pub enum DType {")};`,
    "/** The calls that are methods of tensors and graphs, and not of engines. */",
    `export const HANDLE_METHODS: readonly string[] = ${await list("web/table.rs", "handles {")};`,
    `export enum Kind { ${(await namesIn("web/reader.rs", "pub enum Kind {")).join(", ")} }`,
  ];
}

async function functionsFile() {
  const ops = await namesIn("web/table.rs", "ops {");
  return [
    'import { once } from "../once.js";',
    'import type { HostOps } from "../types/index.js";',
    ...ops.map((op) => `export const ${op}: HostOps["${op}"] = once("${op}");`),
  ];
}

export async function generateNames() {
  await mkdir(inRoot("js/core/generated"), { recursive: true });
  for (const [file, lines] of Object.entries({
    "names.ts": await namesFile(),
    "functions.ts": await functionsFile(),
  })) {
    await writeFile(inRoot("js/core/generated", file), `// Written by scripts/build/names.mjs.\n${lines.join("\n")}\n`);
  }
}

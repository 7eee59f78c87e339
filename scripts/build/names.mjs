// Writes js/core/generated/: the names that TypeScript shares with Rust, as the compiled module tells them.
import { mkdir, writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { inRoot } from "../lib/paths.mjs";

/** `wasm` is the module of any `variant`, whose bindings are in build/. See src/web/names.rs. */
export async function generateNames(variant, wasm) {
  const bindings = await import(pathToFileURL(inRoot("build", variant, "strew.js")));
  bindings.initSync({ module: wasm });
  const [calls, { Kind, ...unions }] = [bindings.calls(), Object.fromEntries(bindings.enums())];
  const callsAt = (place) => calls.filter(({ places }) => places.includes(place)).map(({ name }) => name);
  const list = (name, items, type = "string") => `export const ${name}: readonly ${type}[] = ${JSON.stringify(items)};`;

  const files = {
    "names.ts": [
      ...Object.entries(unions).map(([name, variants]) => `export type ${name}Name = "${variants.join('" | "')}";`),
      "/** Rust passes a dtype as its position here. */",
      list("DTYPES", unions.DType, "DTypeName"),
      list("ACTIVATIONS", unions.Activation),
      list("BINARIES", unions.Binary),
      list("REDUCTIONS", unions.Reduce),
      list("UNARIES", unions.Unary),
      list("ENGINE_METHODS", callsAt("engine")),
      list("TENSOR_METHODS", callsAt("tensor")),
      list("GRAPH_METHODS", callsAt("graph")),
      `export enum Kind { ${Kind.join(", ")} }`,
    ],
    "functions.ts": [
      'import { once } from "../once.js";',
      'import type { HostOps } from "../types/index.js";',
      ...callsAt("package").map((op) => `export const ${op}: HostOps["${op}"] = once("${op}");`),
    ],
  };
  await mkdir(inRoot("js/core/generated"), { recursive: true });
  for (const [file, lines] of Object.entries(files)) {
    await writeFile(inRoot("js/core/generated", file), `// Written by scripts/build/names.mjs.\n${lines.join("\n")}\n`);
  }
}

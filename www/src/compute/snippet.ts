// The code that the page shows is cut from the source of the code that it runs.
import type * as cloud from "../cloud/recipes";
import { arcsOf } from "../graph/arcs";
import type { Edges } from "../graph/types";
import type * as onnx from "../onnx/recipes";
import type * as race from "../race/recipes";
import type * as train from "../train/recipes";
import type * as rounds from "./recipes";

export type Recipe =
  keyof typeof rounds | keyof typeof train | keyof typeof cloud | keyof typeof race | keyof typeof onnx;

const SOURCE = Object.values(
  import.meta.glob("/src/*/recipes.ts", { query: "?raw", import: "default", eager: true }),
).join("\n");

export function bodyOf(name: Recipe): string {
  const body = new RegExp(`function ${name}\\(.*?\\): [^\\n{]+ \\{\\r?\\n(.*?)\\r?\\n {2}return `, "s").exec(
    SOURCE,
  )?.[1];
  if (body === undefined) throw new Error(`No recipe is called ${name}.`);
  return body.replace(/^ {2}/gm, "");
}

export function list(values: Iterable<number>): string {
  return `[${Array.from(values).join(", ")}]`;
}

export function indented(code: string): string {
  return code.replace(/^/gm, "  ");
}

/** Lines that make `graph`, and with `weighted` given, `edge`. */
export function graphLines(edges: Edges, weighted?: boolean): string[] {
  const { src, dst, weights, numNodes } = arcsOf(edges);
  const edge = `const edge = ${weighted && weights ? `engine.tensor(${list(weights)})` : "undefined"};`;
  return [
    `const src = ${list(src)};`,
    `const dst = ${list(dst)};`,
    `const graph = engine.graph({ src, dst, numNodes: ${numNodes} });`,
    ...(weighted === undefined ? [] : [edge]),
  ];
}

/** A whole module, in which `lines` have an engine. */
export function program(imports: string[], lines: string[]): string {
  const start = ['import { createEngine } from "strew";', ...imports, "", "const engine = await createEngine();"];
  return [...start, ...lines, "engine.dispose();", ""].join("\n");
}

export function printing(tensor: string): string {
  return `console.log((await ${tensor}.read()).data);`;
}

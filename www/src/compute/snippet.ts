// The code that the page shows is cut from the source of the code that it runs.
import { arcsOf } from "../graph/arcs";
import type { Edges } from "../graph/types";
import type * as recipes from "./recipes";
import source from "./recipes.ts?raw";

export function bodyOf(name: keyof typeof recipes): string {
  const body = new RegExp(`function ${name}\\(.*?\\): \\S+ \\{\\r?\\n(.*?)\\s+return `, "s").exec(source)?.[1];
  if (body === undefined) throw new Error(`recipes.ts has no function ${name}.`);
  return body.replace(/^ {2}/gm, "");
}

/** A whole program: `body`, with the graph and the features that it ran on. */
export function program(body: string, edges: Edges, features: Float32Array, weighted: boolean): string {
  const { src, dst, weights, numNodes } = arcsOf(edges);
  const list = (values: Int32Array | Float32Array): string => `[${values.join(", ")}]`;
  return [
    'import { createEngine } from "strew";',
    "",
    "const engine = await createEngine();",
    `const src = ${list(src)};`,
    `const dst = ${list(dst)};`,
    `const graph = engine.graph({ src, dst, numNodes: ${numNodes} });`,
    `const x = engine.tensor(${list(features)});`,
    `const edge = ${weighted && weights ? `engine.tensor(${list(weights)})` : "undefined"};`,
    "",
    body,
    "",
    "console.log((await out.read()).data);",
    "engine.dispose();",
    "",
  ].join("\n");
}

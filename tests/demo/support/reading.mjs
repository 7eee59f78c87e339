import { loadSource } from "./source.mjs";

const { readGraph } = loadSource("read/index.ts");

/** Reads text, as UTF-8, or bytes. */
export function read(file, choices) {
  return readGraph(Buffer.from(file), choices);
}

/** Edges as "a>b", or "a>b 1.5" with a weight. */
export function edgesOf({ graph: { names, src, dst, weights } }) {
  return Array.from(src, (from, e) => `${names[from]}>${names[dst[e]]}${weights ? ` ${weights[e]}` : ""}`);
}

import assert from "node:assert/strict";
import { loadSource } from "./source.mjs";

const { readGraph } = loadSource("read/index.ts");

/** Reads text, as UTF-8, or bytes. `doubts` is what the page would ask before it showed the graph. */
export function attempt(file, { name, ...choices } = {}) {
  const reading = readGraph(Buffer.from(file), name, choices);
  return { ...reading, doubts: reading.preview?.doubts ?? [] };
}

/** Reads a file that must need no question. */
export function read(file, choices) {
  const reading = attempt(file, choices);
  assert.deepEqual(reading.doubts, []);
  return reading;
}

/** The refusal of a file, or the question about it. It is empty if the file is shown at once. */
export function objection(file, choices) {
  try {
    return attempt(file, choices).doubts.join(" ");
  } catch (error) {
    return error.message;
  }
}

/** Edges as "a>b", or "a>b 1.5" with a weight. */
export function edgesOf({ graph: { names, src, dst, weights } }) {
  return Array.from(src, (from, e) => `${names[from]}>${names[dst[e]]}${weights ? ` ${weights[e]}` : ""}`);
}

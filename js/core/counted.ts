// Cuts the padding off the results whose length depends on the data, once they have been read.
import type { NDArray } from "./types/index.js";

/** For each such op, the parts of its result that are padded. */
const PADDED: Record<string, string[]> = { unique: ["values", "counts"], nonzero: ["index"] };

export function withoutPadding(op: string, result: unknown): unknown {
  const parts = result as Record<string, NDArray>;
  for (const name of PADDED[op] ?? []) {
    const [part, rows] = [parts[name] as NDArray, Number(parts.count?.data[0])];
    part.shape = [rows, ...part.shape.slice(1)];
    part.data = part.data.slice(0, rows * (part.shape[1] ?? 1));
  }
  return result;
}

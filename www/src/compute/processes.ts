/** What can be repeated for many rounds. Each is a function in recipes.ts. */
export type Process = "spread" | "pagerank" | "blur";

export const ROUNDS = 30;
/** Each round of PageRank leaves at most 85% of the error, so this many leave less than float32 can show. */
export const CONVERGED = 110;

/** Label n is `LABELS[n - 1]`; 0 is none. */
export const LABELS = ["A", "B", "C"] as const;

/** On the opening graph these features blur slowly enough to watch. */
export const BLUR_SEED = 18;

/** A node's labels are a row this wide. Column 0 stays zero, so it is the largest exactly where no label has arrived. */
export const WIDTH = LABELS.length + 1;

/** A row for each painted node, with a 1 in its label's column. */
export function paintRows(paint: Map<number, number>): number[][] {
  return Array.from(paint.values(), (label) => Array.from({ length: WIDTH }, (_, column) => Number(column === label)));
}

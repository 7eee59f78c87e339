/** What can be repeated for many rounds. Each is a function in recipes.ts. */
export type Process = "spread" | "pagerank" | "blur";

export const ROUNDS = 30;

/** Label n is `LABELS[n - 1]`; 0 is none. */
export const LABELS = ["A", "B", "C"] as const;

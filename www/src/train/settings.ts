// What the page asks of the trainer, and what it gets back.

export type ModelKind = "gcn" | "sage" | "gat";

/** Training keeps a dozen arrays of 16 numbers for each node, and several numbers for each edge. */
export const LIMITS = { nodes: 500_000, edges: 5_000_000 };
/** The decision regions are sampled on a square of this many cells a side. */
export const MAP_SIZE = 64;

export interface TrainingQuery {
  model: ModelKind;
  /** The seed of the first weights. Another model or seed starts again from step 0. */
  seed: number;
  lr: number;
  /** Painted nodes, and their labels from 1. */
  paint: Map<number, number>;
  /** Edges, by their place in the file. */
  cut: Set<number>;
  /** One step is taken if this is the next. An earlier one starts again. */
  step: number;
}

export interface Verdicts {
  /** For each node: its likeliest label from 0, and the probability of that. */
  labels: Int32Array;
  chances: Float32Array;
  /** Two numbers for each node. */
  places: Float32Array;
}

/** The model as it stands. The verdicts are those on the drawn nodes. */
export interface TrainingFrame extends Verdicts {
  model: ModelKind;
  /** The loss after each step so far, from step 0. It is NaN while nothing is painted. */
  losses: number[];
  /** How many nodes of the whole graph have each label. */
  tally: Int32Array;
  /** The verdicts on a grid over the embedding, from its top left. */
  map: Omit<Verdicts, "places">;
  /** The grid runs from -reach to reach on both axes. */
  reach: number;
}

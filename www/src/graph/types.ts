/** Edges as their file lists them. An undirected edge appears once. */
export interface Edges {
  numNodes: number;
  src: Int32Array;
  dst: Int32Array;
  weights: Float32Array | null;
  directed: boolean;
}

export interface NamedGraph extends Edges {
  names: string[];
  /** What the file calls each node, where that is not always its name. Names may repeat, and ids do not. */
  ids?: string[];
}

/** The part of a graph that is drawn. A slot is a position in `nodes`. */
export interface Part {
  nodes: Int32Array;
  /** Each node's slot, or -1. */
  slotOf: Int32Array;
  /** The drawn edges: their places in the file, and their ends as slots. */
  edges: Int32Array;
  src: Int32Array;
  dst: Int32Array;
  /** Drawn nodes, from the best connected down. */
  hubs: Int32Array;
}

/** x and y of each slot in turn, from 0 to 1. */
export type Positions = Float32Array;

// Graphs, as a caller describes them and as an engine holds them.

import type { Usable } from "../../shared/platform.js";
import type { HostInput, Input, Tensor } from "./data.js";

/** Give `numNodes`, or `numSrc` and `numDst`: that graph is bipartite, even if they are equal. */
type GraphSizes = { numNodes: number } | { numSrc: number; numDst: number };

/**
 * Directed edges src[e] → dst[e], or an `edgeIndex` of shape [2, E] as in PyG, or `nearest`'s table of `neighbors`
 * [numDst, k]: edge v·k + j runs from neighbors[v][j] to v, and -1 is padding. Any other end out of range is
 * INDEX_OUT_OF_RANGE, or with `bounds: "skip"` padding too. A graph made of Tensors reads nothing back.
 *
 * A padding edge keeps its number, so per-edge arrays keep their length. It sends nothing and counts in no degree,
 * whatever its per-edge inputs hold. Its per-edge results are 0.
 */
export type GraphSource<I = Input> = ({ src: I; dst: I } | { edgeIndex: I } | { neighbors: I }) &
  GraphSizes & { bounds?: "error" | "skip" | null };

/** The plain form, in host arrays. */
export type GraphSpec = ({ src: HostInput; dst: HostInput } | { edgeIndex: HostInput }) & GraphSizes;

/** A checked graph, sorted at most once. Per-edge inputs and outputs are in the caller's edge order. Methods return new handles. */
export interface Graph extends Usable {
  /** Whether it was made with `numSrc` and `numDst`, even equal ones. */
  readonly isBipartite: boolean;
  readonly numSrc: number;
  readonly numDst: number;
  readonly numEdges: number;
  /** [E] each, with -1 for both ends of a padding edge. */
  edges(): { src: Tensor<"int32">; dst: Tensor<"int32"> };
  /** [numDst]. */
  inDegree(): Tensor<"int32">;
  /** The same edges, turned around. */
  reverse(): Graph;
  /**
   * The edges that are not loops, in order, then one loop for each node. `edgeMap` gives each new edge's
   * old number: for a loop, that of the node's last old loop, or -1. Not for bipartite graphs.
   * Padding stays, with an `edgeMap` of -1. In a graph made of Tensors the old loops become padding too.
   */
  withSelfLoops(): { graph: Graph; edgeMap: Tensor<"int32"> };
  dispose(): void;
}

export type GraphInput = Graph | GraphSource;

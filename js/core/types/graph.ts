// Graphs, as a caller describes them and as an engine holds them.
import type { HostInput, Tensor } from "./data.js";
import type { Usable } from "./platform.js";

/**
 * Directed edges src[e] → dst[e], or an `edgeIndex` of shape [2, E] as in PyG.
 * Give `numNodes`, or `numSrc` and `numDst`: that graph is bipartite, even if they are equal.
 */
export type GraphSpec = ({ src: HostInput; dst: HostInput } | { edgeIndex: HostInput }) &
  ({ numNodes: number } | { numSrc: number; numDst: number });

/** A checked graph, sorted at most once. Per-edge inputs and outputs are in the caller's edge order. Methods return new handles. */
export interface Graph extends Usable {
  /** Whether it was made with `numSrc` and `numDst`, even equal ones. */
  readonly isBipartite: boolean;
  readonly numSrc: number;
  readonly numDst: number;
  readonly numEdges: number;
  /** [E] each. */
  edges(): { src: Tensor<"int32">; dst: Tensor<"int32"> };
  /** [numDst]. */
  inDegree(): Tensor<"int32">;
  /** The same edges, turned around. */
  reverse(): Graph;
  /**
   * The edges that are not loops, in order, then one loop for each node. `edgeMap` gives each new edge's
   * old number: for a loop, that of the node's last old loop, or -1. Not for bipartite graphs.
   */
  withSelfLoops(): { graph: Graph; edgeMap: Tensor<"int32"> };
  dispose(): void;
}

export type GraphInput = Graph | GraphSpec;

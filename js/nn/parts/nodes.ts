// The arguments that every convolution has: a graph, and the features of its nodes.
import type { Graph } from "../../core/index.js";
import { type Checker, checkShape, type Floats, floats, hasMethod, isTensor, reading, unexpected } from "../check.js";

export interface NodeRules {
  /** The width of the sources' features, where the entries fix it. */
  inputs?: number;
  /** The width of the destinations' features, where they fix that. */
  ownInputs?: number;
  /** Whether a node's result depends on its own features or degree, and not only on its neighbours'. */
  usesOwn: boolean;
  takesPair?: boolean;
}

/** The features of the sources and of the destinations. One array serves as both only if they are the same nodes. */
export function sides(m: Checker, x: unknown, graph: Graph, rules: NodeRules): [sources: Floats, own: Floats] {
  const { inputs = "inputs", ownInputs = "inputs", usesOwn, takesPair } = rules;
  if (!hasMethod(graph, "withSelfLoops")) unexpected(m.fail, "graph", graph, "what engine.graph returns");
  const { numSrc, numDst, isBipartite } = graph;
  const pair = reading(m.fail, () => Array.isArray(x) && x.length === 2 && isTensor(x[0]) && [x[0], x[1]]);
  if (pair) {
    if (!takesPair) m.fail("BAD_ARGUMENT", "this layer takes no pair of source and destination features");
    return [floats(m, "x[0]", pair[0], [numSrc, inputs]), floats(m, "x[1]", pair[1], [numDst, ownInputs])];
  }
  const remedy = takesPair ? "give x as a pair of Tensors, [sources, destinations]" : "expected one set of nodes";
  if (numSrc !== numDst) m.fail("SHAPE_MISMATCH", `graph has ${numSrc} sources and ${numDst} destinations; ${remedy}`);
  if (isBipartite && usesOwn) m.fail("BAD_ARGUMENT", `graph is bipartite; ${remedy}`);
  const both = floats(m, "x", x, [numSrc, inputs]);
  checkShape(m.fail, "x", both.shape, [numDst, ownInputs]);
  return [both, both];
}

/** As `sides`, for a layer that needs the two sides to be as wide as each other. */
export function alikeSides(m: Checker, x: unknown, graph: Graph, inputs?: number): [sources: Floats, own: Floats] {
  const [sources, own] = sides(m, x, graph, { inputs, usesOwn: true, takesPair: true });
  checkShape(m.fail, "x[1]", own.shape, [graph.numDst, sources.shape[1] as number]);
  return [sources, own];
}

/** One side of the option `inChannels`, which may be a pair. */
export const sideOf = (widths: number | number[] | undefined, side: 0 | 1): number | undefined =>
  Array.isArray(widths) ? widths[side] : widths;

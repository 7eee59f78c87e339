// What the two kinds of GAT share: their options, loops with features, and what follows the weighted sum.
import type { Engine, Graph, Input, Tensor } from "../../core/index.js";
import type { Floats } from "../check.js";
import type { Parameter } from "../entries.js";
import type { Module } from "../module.js";
import { AGGR, type Aggr, FLAG, NUMBER, type Read, type Reduction, type Rule } from "../options.js";
import { glorot, zeros } from "../starts.js";
import { type AttentionOptions, attentionRules, concatOf, joinHeads } from "./attention.js";
import { dense } from "./dense.js";
import { edgeDimOf, optionalFeatures } from "./edges.js";

export interface GatOptions extends AttentionOptions {
  /** 0.2 by default. */
  negativeSlope?: number;
  /** True by default. On a bipartite graph it must be false. */
  addSelfLoops?: boolean;
  /** The features of an added loop: a number, or by default the "mean" of those that reach its node. */
  fillValue?: number | Aggr;
  residual?: boolean;
}

export function gatRules() {
  const fillValue: Rule<number | Reduction> = [
    `a number or ${AGGR[0]}`,
    (value, fail) => NUMBER[1](value, fail) ?? AGGR[1](value, fail),
  ];
  return { ...attentionRules(), negativeSlope: NUMBER, addSelfLoops: FLAG, fillValue, residual: FLAG };
}
type GatRead = Read<ReturnType<typeof gatRules>>;

/** Turns attention vectors [1, H, C] into a weight [H, H · C], so that one `linear` scores every head. */
export function scorer(m: Module, suffix: string, heads: number, channels: number): Parameter {
  const vectors = m.take(suffix, [1, heads, channels], glorot);
  const data = Float32Array.from({ length: heads * heads }, (_, i) => Number(i % (heads + 1) === 0));
  return m.fold(() =>
    vectors()
      .mul({ data, shape: [heads, heads, 1] })
      .reshape([heads, heads * channels]),
  );
}

/** The features of a graph's edges once it has loops. As in PyG, those of its old loops are dropped. */
function withLoopFeatures(
  engine: Engine,
  graph: Graph,
  edgeMap: Tensor,
  features: Floats,
  fill: number | Reduction,
): Floats {
  const kept = engine.gather(features, edgeMap.slice({ end: graph.numEdges - graph.numDst }), { bounds: "skip" });
  const thenLoops = (value: number): Floats =>
    engine.concat([kept, engine.full([graph.numDst, features.shape[1] as number], value)]);
  if (typeof fill === "number") return thenLoops(fill);
  // The loops are given values that change nothing, so the graph's own sort serves.
  const edge = thenLoops({ sum: 0, mean: 0, min: Infinity, max: -Infinity }[fill]);
  const folded = engine.aggregate(graph, null, { edge, reduce: fill === "mean" ? "sum" : fill });
  const others = graph.inDegree().sub(1).reshape([graph.numDst, 1]);
  const filled =
    fill === "mean" ? folded.div(others.maximum(1).cast("float32")) : engine.where(others.gt(0), folded, 0);
  return engine.concat([kept, filled]);
}

/** What the two kinds of GAT do before they score their edges, and after they have summed them. */
export function gatFrame(m: Module, options: GatRead, [heads, channels, ownInputs]: [number, number, number]) {
  const { addSelfLoops = true, fillValue = "mean" } = options;
  const concat = concatOf(m, options.concat, heads, channels, ["bias", "res.weight"]);
  const [outputs, edgeDim] = [concat ? heads * channels : channels, edgeDimOf(m, options.edgeDim)];
  const bias = m.flag("bias", options.bias, "bias", true) ? m.take("bias", [outputs], zeros) : undefined;
  const hasResidual = m.flag("residual", options.residual, "res.weight", false);
  const residual = hasResidual ? dense(m, "res", [ownInputs, outputs], false, glorot) : undefined;
  return {
    outputs,
    hasBias: !!bias,
    linEdge: edgeDim === undefined ? undefined : dense(m, "lin_edge", [edgeDim, heads * channels], false, glorot),
    /** The graph to attend over, and its edges' features. `narrow` is a linear map that those are to go through. */
    edges(given: Graph, edgeAttr: Input | undefined, narrow = (rows: Floats) => rows): [Graph, Floats | undefined] {
      if (addSelfLoops && given.isBipartite)
        m.fail("BAD_ARGUMENT", "graph is bipartite, so addSelfLoops must be false");
      const { graph = given, edgeMap = undefined } = addSelfLoops ? given.withSelfLoops() : {};
      const addLoops = (rows: Floats): Floats =>
        edgeMap ? withLoopFeatures(m.engine, graph, edgeMap, rows, fillValue) : rows;
      const features = optionalFeatures(m, given, edgeAttr, edgeDim);
      // A sum or a mean commutes with the map, so the loops can be added to the narrower rows.
      const commutes = fillValue === "sum" || fillValue === "mean";
      return [graph, features && (commutes ? addLoops(narrow(features)) : narrow(addLoops(features)))];
    },
    finish(sums: Floats, own: Floats): Floats {
      const joined = joinHeads(sums, concat);
      const out = bias ? joined.add(bias()) : joined;
      return residual ? out.add(residual(own)) : out;
    },
  };
}

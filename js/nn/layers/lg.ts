import type { Engine, Graph, Input } from "../../core/index.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG } from "../options.js";
import { edgeWeights, normalized } from "../parts/edges.js";
import { sides } from "../parts/nodes.js";

export interface LgOptions {
  /** True by default. */
  normalize?: boolean;
}

function lgConvDesign(m: Module<LgOptions>): Design<[x: Input, graph: Graph, edgeWeight?: Input]> {
  const { normalize = true } = m.read({ normalize: FLAG });
  return {
    forward(nodes, graph, edgeWeight) {
      const [x] = sides(m, nodes, graph, { usesOwn: normalize });
      const weights = edgeWeights(m, graph, edgeWeight);
      return m.engine.aggregate(graph, x, { edge: normalize ? normalized(m, graph, weights)[1] : weights });
    },
  };
}

/** PyG's LGConv, the layer of LightGCN. It has no entries. */
export function lgConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: LgOptions & LayerOptions,
): Layer<[x: Input, graph: Graph, edgeWeight?: Input]> {
  return makeLayer("lgConv", lgConvDesign, [engine, source, prefix, options]);
}

import type { Engine, Input } from "../../core/index.js";
import { floats } from "../check.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { AGGR, NEIGHBOURS, SIZE } from "../options.js";
import { NETWORK } from "../parts/network.js";
import { type EdgeConvOptions, edgeConvDesign } from "./edge-conv.js";

export interface DynamicEdgeConvOptions extends EdgeConvOptions {
  /** The number of neighbours, counting the point itself: at most 128. */
  k: number;
  /** It means nothing here. */
  numWorkers?: number;
}

function dynamicEdgeConvDesign(m: Module<DynamicEdgeConvOptions>): Design<[x: Input, batch?: Input]> {
  const options = m.read({
    nn: NETWORK,
    aggr: AGGR,
    k: NEIGHBOURS,
    numWorkers: SIZE,
  });
  const { nn, aggr, k = m.fail("BAD_ARGUMENT", "the option k is required") } = options;
  const conv = edgeConvDesign(m.at("", { nn, aggr } as EdgeConvOptions));
  return {
    forward(given, batch) {
      const x = floats(m, "x", given, ["points", "inputs"]);
      const neighbors = m.engine.nearest(x, { k, batch, includeSelf: true }).index;
      return conv.forward(x, m.engine.graph({ neighbors, numNodes: x.shape[0] as number }));
    },
  };
}

/** PyG's DynamicEdgeConv. It builds its graph with `nearest`, each point among its own k. */
export function dynamicEdgeConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options: DynamicEdgeConvOptions & LayerOptions,
): Layer<[x: Input, batch?: Input]> {
  return makeLayer("dynamicEdgeConv", dynamicEdgeConvDesign, [engine, source, prefix, options], "nn");
}

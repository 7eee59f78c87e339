import type { Engine, Graph, Input } from "../../core/index.js";
import type { Floats } from "../check.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { COUNT, FLAG, SIZE, SUM, WIDTH } from "../options.js";
import { channels, dense } from "../parts/dense.js";
import { edgeWeights, normalized } from "../parts/edges.js";
import { sides } from "../parts/nodes.js";
import { repeat } from "../parts/steps.js";

export interface SgOptions {
  inChannels?: number;
  outChannels?: number;
  /** The number of hops: 1 by default. */
  K?: number;
  /** True by default. */
  addSelfLoops?: boolean;
  aggr?: "sum" | "add";
  bias?: boolean;
  cached?: boolean;
}

function sgConvDesign(m: Module<SgOptions>): Design<[x: Input, graph: Graph, edgeWeight?: Input]> {
  const options = m.read({ inChannels: WIDTH, outChannels: SIZE, K: COUNT, addSelfLoops: FLAG, aggr: SUM, bias: FLAG });
  const [{ engine }, { K = 1, addSelfLoops = true }] = [m, options];
  const [inputs, outputs] = channels(m, "lin", options.inChannels, options.outChannels);
  const lin = dense(m, "lin", [inputs, outputs], m.flag("bias", options.bias, "lin.bias", true));
  return {
    forward(nodes, given, edgeWeight) {
      const [x] = sides(m, nodes, given, { inputs, usesOwn: true });
      const [graph, edge] = normalized(m, given, edgeWeights(m, given, edgeWeight), addSelfLoops ? 1 : undefined);
      const hops = (start: Floats): Floats => repeat(engine, start, K, (h) => engine.aggregate(graph, h, { edge }));
      // The hops commute with the linear map, so they run on whichever side is narrower.
      if (inputs <= outputs) return lin(hops(x));
      const out = hops(engine.linear(x, lin.weight()));
      return lin.bias ? out.add(lin.bias()) : out;
    },
  };
}

/** PyG's SGConv. */
export function sgConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: SgOptions & LayerOptions,
): Layer<[x: Input, graph: Graph, edgeWeight?: Input]> {
  return makeLayer("sgConv", sgConvDesign, [engine, source, prefix, options]);
}

import type { Engine, Graph, Input } from "../../core/index.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Nodes, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { AGGR, type Aggr, FLAG, SIZE, WIDTHS } from "../options.js";
import { aggregateThrough, channels, dense } from "../parts/dense.js";
import { edgeWeights } from "../parts/edges.js";
import { sideOf, sides } from "../parts/nodes.js";

export interface GraphConvOptions {
  inChannels?: number | readonly [number, number];
  outChannels?: number;
  /** "sum" by default. */
  aggr?: Aggr;
  bias?: boolean;
}

function graphConvDesign(m: Module<GraphConvOptions>): Design<[x: Nodes, graph: Graph, edgeWeight?: Input]> {
  const {
    inChannels,
    outChannels,
    aggr = "sum",
    bias,
  } = m.read({ inChannels: WIDTHS, outChannels: SIZE, aggr: AGGR, bias: FLAG });
  // The second pair of names is that of PyG 2.0.0 and 2.0.1.
  const [path, rootPath] = m.describe("lin_l.weight") ? ["lin_l", "lin_r"] : ["lin_rel", "lin_root"];
  m.refusePyg1(`${path}.weight`, "weight");
  const [inputs, outputs] = channels(m, path, sideOf(inChannels, 0), outChannels);
  const ownInputs = m.size("inChannels", sideOf(inChannels, 1), `${rootPath}.weight`, 1);
  const lin = dense(m, path, [inputs, outputs], m.flag("bias", bias, `${path}.bias`, true));
  const root = dense(m, rootPath, [ownInputs, outputs], false);
  return {
    forward(nodes, graph, edgeWeight) {
      const [x, own] = sides(m, nodes, graph, { inputs, ownInputs, usesOwn: true, takesPair: true });
      return aggregateThrough(m, lin, graph, x, aggr, edgeWeights(m, graph, edgeWeight)).add(root(own));
    },
  };
}

/** PyG's GraphConv. */
export function graphConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: GraphConvOptions & LayerOptions,
): Layer<[x: Nodes, graph: Graph, edgeWeight?: Input]> {
  return makeLayer("graphConv", graphConvDesign, [engine, source, prefix, options]);
}

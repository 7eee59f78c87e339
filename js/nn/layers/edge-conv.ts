import type { Engine, Graph } from "../../core/index.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Nodes, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { AGGR, type Aggr } from "../options.js";
import { atSource, atTarget } from "../parts/edges.js";
import { NETWORK, type Network, network } from "../parts/network.js";
import { alikeSides } from "../parts/nodes.js";

export interface EdgeConvOptions {
  /** From a node's features, beside a neighbour's less those, to a message. */
  nn: Network;
  /** "max" by default. */
  aggr?: Aggr;
}

export function edgeConvDesign(m: Module<EdgeConvOptions>): Design<[x: Nodes, graph: Graph]> {
  const [{ engine }, options] = [m, m.read({ nn: NETWORK, aggr: AGGR })];
  const nn = network(m, options.nn);
  return {
    forward(nodes, graph) {
      const [x, own] = alikeSides(m, nodes, graph);
      const [centre, neighbour] = [atTarget(engine, graph, own), atSource(engine, graph, x)];
      const messages = nn(engine.concat([centre, neighbour.sub(centre)], { axis: 1 }));
      return engine.aggregate(graph, null, { edge: messages, reduce: options.aggr ?? "max" });
    },
  };
}

/** PyG's EdgeConv. */
export function edgeConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options: EdgeConvOptions & LayerOptions,
): Layer<[x: Nodes, graph: Graph]> {
  return makeLayer("edgeConv", edgeConvDesign, [engine, source, prefix, options], "nn");
}

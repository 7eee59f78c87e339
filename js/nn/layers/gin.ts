import type { Engine, Graph } from "../../core/index.js";
import type { Floats } from "../check.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Nodes, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { AGGR, type Aggr, FLAG, NUMBER, type Read } from "../options.js";
import { NETWORK, type Network, network } from "../parts/network.js";
import { alikeSides } from "../parts/nodes.js";
import { constant } from "../starts.js";

export interface GinOptions {
  nn: Network;
  /** "sum" by default. */
  aggr?: Aggr;
  /** Where the entry `eps` of a new layer starts: 0 by default. */
  eps?: number;
  /** Whether `eps` is trained. The entries do not show it. */
  trainEps?: boolean;
}

export const ginRules = () => ({ nn: NETWORK, aggr: AGGR, eps: NUMBER, trainEps: FLAG });

/** GIN's last step, `nn((1 + eps) · own + received)`. */
export function ginUpdate(
  m: Module,
  options: Read<ReturnType<typeof ginRules>>,
): (own: Floats, received: Floats) => Floats {
  const nn = network(m, options.nn);
  const eps = m.take("eps", [1], constant(options.eps ?? 0), !options.trainEps);
  const ownWeight = m.fold(() => eps().add(1));
  return (own, received) => nn(received.add(own.mul(ownWeight())));
}

export function ginConvDesign(m: Module<GinOptions>): Design<[x: Nodes, graph: Graph]> {
  const options = m.read(ginRules());
  const update = ginUpdate(m, options);
  return {
    forward(nodes, graph) {
      const [x, own] = alikeSides(m, nodes, graph);
      return update(own, m.engine.aggregate(graph, x, { reduce: options.aggr }));
    },
  };
}

/** PyG's GINConv. */
export function ginConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options: GinOptions & LayerOptions,
): Layer<[x: Nodes, graph: Graph]> {
  return makeLayer("ginConv", ginConvDesign, [engine, source, prefix, options], "nn");
}

import type { Engine, Graph, Input } from "../../core/index.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { COUNT, FLAG, FRACTION, NUMBER } from "../options.js";
import { edgeWeights, normalized } from "../parts/edges.js";
import { sides } from "../parts/nodes.js";
import { dropout, drops, repeat } from "../parts/steps.js";

export interface AppnpOptions {
  /** The number of hops. */
  K: number;
  /** The share of x that comes back at each hop. */
  alpha: number;
  /** Of the edge weights. */
  dropout?: number;
  /** Both are true by default. */
  addSelfLoops?: boolean;
  normalize?: boolean;
  cached?: boolean;
}

function appnpDesign(m: Module<AppnpOptions>): Design<[x: Input, graph: Graph, edgeWeight?: Input]> {
  const options = m.read({ K: COUNT, alpha: NUMBER, dropout: FRACTION, addSelfLoops: FLAG, normalize: FLAG });
  const [{ engine }, { K, alpha, addSelfLoops = true, normalize = true }] = [m, options];
  if (K === undefined || alpha === undefined) return m.fail("BAD_ARGUMENT", "the options K and alpha are required");
  return {
    forward(nodes, given, edgeWeight) {
      const [x] = sides(m, nodes, given, { usesOwn: true });
      const weights = edgeWeights(m, given, edgeWeight);
      let [graph, edge] = normalize ? normalized(m, given, weights, addSelfLoops ? 1 : undefined) : [given, weights];
      const restart = x.mul(alpha);
      // As in PyG, an edge that is dropped at one hop stays dropped.
      const byHop = Array.from({ length: drops(m, options.dropout) ? K : 0 }, () => {
        edge = dropout(m, edge ?? engine.full([graph.numEdges], 1), options.dropout);
        return edge;
      });
      return repeat(engine, x, K, (h, hop) =>
        engine
          .aggregate(graph, h, { edge: byHop[hop] ?? edge })
          .mul(1 - alpha)
          .add(restart),
      );
    },
  };
}

/** PyG's APPNP. It has no entries. */
export function appnp(
  engine: Engine,
  source: Source,
  prefix: string,
  options: AppnpOptions & LayerOptions,
): Layer<[x: Input, graph: Graph, edgeWeight?: Input]> {
  return makeLayer("appnp", appnpDesign, [engine, source, prefix, options]);
}

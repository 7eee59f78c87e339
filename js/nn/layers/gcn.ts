import type { Engine, Graph, Input } from "../../core/index.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { AGGR, type Aggr, FLAG, SIZE, WIDTH } from "../options.js";
import { channels, dense } from "../parts/dense.js";
import { edgeWeights, normalized } from "../parts/edges.js";
import { sides } from "../parts/nodes.js";
import { glorot, zeros } from "../starts.js";

export interface GcnOptions {
  inChannels?: number;
  outChannels?: number;
  /** True by default. */
  normalize?: boolean;
  /** By default as `normalize`. */
  addSelfLoops?: boolean;
  /** Gives added loops a weight of 2. As in PyG, that is only when `forward` is given edge weights. */
  improved?: boolean;
  /** "sum" by default. */
  aggr?: Aggr;
  bias?: boolean;
  cached?: boolean;
}

export function gcnConvDesign(m: Module<GcnOptions>): Design<[x: Input, graph: Graph, edgeWeight?: Input]> {
  const options = m.read({
    inChannels: WIDTH,
    outChannels: SIZE,
    normalize: FLAG,
    addSelfLoops: FLAG,
    improved: FLAG,
    aggr: AGGR,
    bias: FLAG,
  });
  const { normalize = true, addSelfLoops = normalize, improved, aggr: reduce } = options;
  if (addSelfLoops && !normalize) m.fail("BAD_ARGUMENT", "addSelfLoops needs normalize");
  m.refusePyg1("lin.weight", "weight");
  const [inputs, outputs] = channels(m, "lin", options.inChannels, options.outChannels);
  const bias = m.flag("bias", options.bias, "bias", true) ? m.take("bias", [outputs], zeros) : undefined;
  const lin = dense(m, "lin", [inputs, outputs], false, glorot);
  const loopWeight = addSelfLoops ? (improved ? 2 : 1) : undefined;
  return {
    inputs,
    outputs,
    forward(nodes, given, edgeWeight) {
      const [x] = sides(m, nodes, given, { inputs, usesOwn: normalize });
      const weights = edgeWeights(m, given, edgeWeight);
      const [graph, edge] = normalize ? normalized(m, given, weights, loopWeight) : [given, weights];
      return m.engine.aggregate(graph, lin(x), { edge, reduce, bias: bias?.() });
    },
  };
}

/** PyG's GCNConv. */
export function gcnConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: GcnOptions & LayerOptions,
): Layer<[x: Input, graph: Graph, edgeWeight?: Input]> {
  return makeLayer("gcnConv", gcnConvDesign, [engine, source, prefix, options]);
}

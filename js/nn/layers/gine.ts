import type { Engine, Graph, Input } from "../../core/index.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Nodes, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { WIDTH } from "../options.js";
import { dense } from "../parts/dense.js";
import { atSource, edgeDimOf, edgeFeatures } from "../parts/edges.js";
import { alikeSides } from "../parts/nodes.js";
import { type GinOptions, ginRules, ginUpdate } from "./gin.js";

export interface GineOptions extends GinOptions {
  /** The width of the edge features, if a linear map brings them to that of x. */
  edgeDim?: number;
  /** The width of x, which a new layer with `edgeDim` needs. */
  inChannels?: number;
}

function gineConvDesign(m: Module<GineOptions>): Design<[x: Nodes, graph: Graph, edgeAttr: Input]> {
  const [{ engine }, options] = [m, m.read({ ...ginRules(), edgeDim: WIDTH, inChannels: WIDTH })];
  const [update, edgeDim] = [ginUpdate(m, options), edgeDimOf(m, options.edgeDim, "lin")];
  const inputs = edgeDim === undefined ? undefined : m.size("inChannels", options.inChannels, "lin.weight", 0);
  const lin = edgeDim === undefined ? undefined : dense(m, "lin", [edgeDim, inputs as number], true);
  return {
    forward(nodes, graph, edgeAttr) {
      const [x, own] = alikeSides(m, nodes, graph, inputs);
      const features = edgeFeatures(m, graph, edgeAttr, edgeDim ?? x.shape[1]);
      const messages = atSource(engine, graph, x)
        .add(lin?.(features) ?? features)
        .relu();
      return update(own, engine.aggregate(graph, null, { edge: messages, reduce: options.aggr }));
    },
  };
}

/** PyG's GINEConv. */
export function gineConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options: GineOptions & LayerOptions,
): Layer<[x: Nodes, graph: Graph, edgeAttr: Input]> {
  return makeLayer("gineConv", gineConvDesign, [engine, source, prefix, options], "nn");
}

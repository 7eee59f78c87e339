import type { Engine } from "../../core/index.js";
import { type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG } from "../options.js";
import { type AttentionLayer, attending, weighted } from "../parts/attention.js";
import { dense } from "../parts/dense.js";
import { type GatOptions, gatFrame, gatRules } from "../parts/gat-frame.js";
import { sideOf, sides } from "../parts/nodes.js";
import { dropout } from "../parts/steps.js";
import { tie } from "../parts/ties.js";
import { glorot } from "../starts.js";

export interface Gatv2Options extends GatOptions {
  /** Whether one matrix serves sources and destinations. The entries do not show it. */
  shareWeights?: boolean;
}

export function gatv2ConvDesign(m: Module<Gatv2Options>): ReturnType<typeof attending> {
  const [{ engine, isNew }, options] = [m.build, m.read({ ...gatRules(), shareWeights: FLAG })];
  const { negativeSlope: slope = 0.2, inChannels, shareWeights } = options;
  const heads = m.size("heads", options.heads ?? (isNew ? 1 : undefined), "att", 1);
  const channels = m.size("outChannels", options.outChannels, "att", 2);
  const [att, width] = [m.take("att", [1, heads, channels], glorot), heads * channels];
  const inputs = m.size("inChannels", sideOf(inChannels, 0), "lin_l.weight", 1);
  const ownInputs = m.size("inChannels", sideOf(inChannels, 1), shareWeights ? "lin_l.weight" : "lin_r.weight", 1);
  const frame = gatFrame(m, options, [heads, channels, ownInputs]);
  const lin = dense(m, "lin_l", [inputs, width], frame.hasBias, glorot);
  const linOwn = shareWeights ? lin : dense(m, "lin_r", [ownInputs, width], frame.hasBias, glorot);
  if (shareWeights) tie(m, "lin_r", "lin_l");

  return attending(engine, { inputs, outputs: frame.outputs }, ([nodes, given, edgeAttr]) => {
    const [x, own] = sides(m, nodes, given, { inputs, ownInputs, usesOwn: true, takesPair: true });
    const [graph, features] = frame.edges(given, edgeAttr);
    const h = lin(x);
    const ends = engine.edgeApply(graph, h, linOwn(own), { op: "add" });
    const rows = (features && frame.linEdge ? ends.add(frame.linEdge(features)) : ends).leakyRelu({ slope });
    const scores = rows.reshape([graph.numEdges, heads, channels]).mul(att()).sum({ axis: 2 });
    const alpha = dropout(m, engine.edgeSoftmax(graph, scores), options.dropout);
    return {
      out: frame.finish(weighted(engine, graph, h.reshape([graph.numSrc, heads, channels]), alpha), own),
      graph,
      alpha,
    };
  });
}

/** PyG's GATv2Conv. */
export function gatv2Conv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: Gatv2Options & LayerOptions,
): AttentionLayer {
  return makeLayer("gatv2Conv", gatv2ConvDesign, [engine, source, prefix, options]);
}

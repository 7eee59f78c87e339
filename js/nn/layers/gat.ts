import type { Engine } from "../../core/index.js";
import type { Floats } from "../check.js";
import { type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { type AttentionLayer, attending, weighted } from "../parts/attention.js";
import { type Dense, dense } from "../parts/dense.js";
import { type GatOptions, gatFrame, gatRules, scorer } from "../parts/gat-frame.js";
import { sideOf, sides } from "../parts/nodes.js";
import { dropout, drops } from "../parts/steps.js";
import { areCopies, tie } from "../parts/ties.js";
import { glorot } from "../starts.js";

export function gatConvDesign(m: Module<GatOptions>): ReturnType<typeof attending> {
  const [{ engine, isNew }, options] = [m.build, m.read(gatRules())];
  const { negativeSlope = 0.2, inChannels } = options;
  m.refusePyg1("att_src", "att_l", "att_i", "weight");
  const heads = m.size("heads", options.heads ?? (isNew ? 1 : undefined), "att_src", 1);
  const channels = m.size("outChannels", options.outChannels, "att_src", 2);
  const [source, target] = [scorer(m, "att_src", heads, channels), scorer(m, "att_dst", heads, channels)];

  // A layer with two input sizes has `lin_src` and `lin_dst`. PyG 2.0 to 2.4 always had both, tied.
  const isSplit = isNew ? Array.isArray(inChannels) : m.hasUnder("lin_src.") || m.hasUnder("lin_dst.");
  const paths = isSplit ? (["lin_src", "lin_dst"] as const) : (["lin", "lin"] as const);
  const widthOf = (side: 0 | 1): number => m.size("inChannels", sideOf(inChannels, side), `${paths[side]}.weight`, 1);
  const matrix = (side: 0 | 1): Dense => dense(m, paths[side], [widthOf(side), heads * channels], false, glorot);
  const [inputs, ownInputs, lin] = [widthOf(0), widthOf(1), matrix(0)];
  const isTied = isSplit && !Array.isArray(inChannels) && areCopies(m, "lin_dst.weight", "lin_src.weight");
  if (isTied) tie(m, "lin_dst", "lin_src");
  const linOwn = isSplit && !isTied ? matrix(1) : lin;

  const frame = gatFrame(m, options, [heads, channels, ownInputs]);
  const { linEdge } = frame;
  const edgeScorer = linEdge && scorer(m, "att_edge", heads, channels);
  // Edge features go straight to their scores, with no [edges, heads · channels] between.
  const edgeWeight = edgeScorer && m.fold(() => engine.matmul(edgeScorer(), linEdge.weight()));

  return attending(engine, { inputs, outputs: frame.outputs }, ([nodes, given, edgeAttr], wantsAlpha) => {
    const [x, own] = sides(m, nodes, given, { inputs, ownInputs, usesOwn: true, takesPair: true });
    const [graph, edge] = frame.edges(given, edgeAttr, (rows) => engine.linear(rows, edgeWeight?.() as Floats));
    const h = lin(x);
    const terms = {
      source: engine.linear(h, source()),
      target: engine.linear(linOwn(own), target()),
      edge,
    };
    const values = h.reshape([graph.numSrc, heads, channels]);
    if (!wantsAlpha && !drops(m, options.dropout)) {
      return { out: frame.finish(engine.attend(graph, values, { ...terms, negativeSlope }), own), graph };
    }
    const ends = engine.edgeApply(graph, terms.source, terms.target, { op: "add" });
    const scores = (terms.edge ? ends.add(terms.edge) : ends).leakyRelu({ slope: negativeSlope });
    const alpha = dropout(m, engine.edgeSoftmax(graph, scores), options.dropout);
    return { out: frame.finish(weighted(engine, graph, values, alpha), own), graph, alpha };
  });
}

/** PyG's GATConv. */
export function gatConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: GatOptions & LayerOptions,
): AttentionLayer {
  return makeLayer("gatConv", gatConvDesign, [engine, source, prefix, options]);
}

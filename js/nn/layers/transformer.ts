import type { Engine } from "../../core/index.js";
import type { Floats } from "../check.js";
import { type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG } from "../options.js";
import {
  type AttentionLayer,
  type AttentionOptions,
  attending,
  attentionRules,
  concatOf,
  joinHeads,
} from "../parts/attention.js";
import { type Dense, dense } from "../parts/dense.js";
import { atSource, atTarget, edgeDimOf, optionalFeatures } from "../parts/edges.js";
import { sideOf, sides } from "../parts/nodes.js";
import { dropout } from "../parts/steps.js";

/** The entries show neither `heads`, which only a new layer may omit, nor `rootWeight`. */
export interface TransformerOptions extends AttentionOptions {
  /** True by default. Without it `lin_skip` stays, unused. */
  rootWeight?: boolean;
  /** Whether a learned gate mixes a node's own row with what it receives. */
  beta?: boolean;
}

function transformerConvDesign(m: Module<TransformerOptions>): ReturnType<typeof attending> {
  const [{ engine, isNew }, options] = [m.build, m.read({ ...attentionRules(), rootWeight: FLAG, beta: FLAG })];
  const inputs = m.size("inChannels", sideOf(options.inChannels, 0), "lin_key.weight", 1);
  const ownInputs = m.size("inChannels", sideOf(options.inChannels, 1), "lin_query.weight", 1);
  const { rootWeight = true, heads = isNew ? 1 : m.fail("BAD_ARGUMENT", "the entries do not show heads, so give it") } =
    options;
  if ((m.describe("lin_key.weight")?.shape[0] ?? 0) % heads)
    m.fail("BAD_ARGUMENT", `heads is ${heads}, which does not divide the entries`);
  const channels = m.size("outChannels", options.outChannels, "lin_key.weight", 0, 1 / heads);
  const concat = concatOf(m, options.concat, heads, channels, ["lin_skip.weight"]);
  const [width, outputs] = [heads * channels, concat ? heads * channels : channels];

  const hasBias = m.flag("bias", options.bias, "lin_skip.bias", true);
  // In older versions of PyG these three have a bias whatever the option says.
  const hasInnerBias = hasBias || m.hasUnder("lin_key.bias");
  const linKey = dense(m, "lin_key", [inputs, width], hasInnerBias);
  const linQuery = dense(m, "lin_query", [ownInputs, width], hasInnerBias);
  const linValue = dense(m, "lin_value", [inputs, width], hasInnerBias);
  const edgeDim = edgeDimOf(m, options.edgeDim);
  const linEdge = edgeDim === undefined ? undefined : dense(m, "lin_edge", [edgeDim, width], false);
  const linSkip = dense(m, "lin_skip", [ownInputs, outputs], hasBias);
  const hasGate = rootWeight && m.flag("beta", options.beta, "lin_beta.weight", false);
  const linBeta = hasGate ? dense(m, "lin_beta", [3 * outputs, 1], false) : undefined;

  const byHead = (rows: Floats): Floats => rows.reshape([rows.shape[0] as number, heads, channels]);

  return attending(engine, { inputs, outputs }, ([nodes, graph, edgeAttr]) => {
    const [x, own] = sides(m, nodes, graph, { inputs, ownInputs, usesOwn: true, takesPair: true });
    const features = optionalFeatures(m, graph, edgeAttr, edgeDim);
    const edge = features && linEdge?.(features);
    const sent = (lin: Dense): Floats => {
      const rows = atSource(engine, graph, lin(x));
      return byHead(edge ? rows.add(edge) : rows);
    };
    const query = byHead(atTarget(engine, graph, linQuery(own)));
    const scores = sent(linKey)
      .mul(query)
      .sum({ axis: 2 })
      .mul(channels ** -0.5);
    const alpha = engine.edgeSoftmax(graph, scores);
    const messages = sent(linValue).mul(dropout(m, alpha, options.dropout).reshape([graph.numEdges, heads, 1]));
    const received = joinHeads(engine.aggregate(graph, null, { edge: messages }), concat);
    if (!rootWeight) return { out: received, graph, alpha };
    const skip = linSkip(own);
    if (!linBeta) return { out: received.add(skip), graph, alpha };
    const gap = received.sub(skip);
    const gate = linBeta(engine.concat([received, skip, gap], { axis: 1 })).sigmoid();
    return { out: received.sub(gap.mul(gate)), graph, alpha };
  });
}

/** PyG's TransformerConv. */
export function transformerConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: TransformerOptions & LayerOptions,
): AttentionLayer {
  return makeLayer("transformerConv", transformerConvDesign, [engine, source, prefix, options]);
}

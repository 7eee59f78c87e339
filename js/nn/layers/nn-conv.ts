import type { Engine, Graph, Input } from "../../core/index.js";
import { checkShape } from "../check.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Nodes, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { AGGR, type Aggr, FLAG, SIZE, WIDTHS } from "../options.js";
import { dense } from "../parts/dense.js";
import { atSource, edgeFeatures } from "../parts/edges.js";
import { NETWORK, type Network, network } from "../parts/network.js";
import { sideOf, sides } from "../parts/nodes.js";
import { zeros } from "../starts.js";

export interface NnConvOptions {
  /** From an edge's features to its matrix, as inChannels · outChannels values. */
  nn: Network;
  inChannels?: number | readonly [number, number];
  outChannels?: number;
  /** "sum" by default. */
  aggr?: Aggr;
  rootWeight?: boolean;
  bias?: boolean;
}

function nnConvDesign(m: Module<NnConvOptions>): Design<[x: Nodes, graph: Graph, edgeAttr: Input]> {
  const options = m.read({
    nn: NETWORK,
    inChannels: WIDTHS,
    outChannels: SIZE,
    aggr: AGGR,
    rootWeight: FLAG,
    bias: FLAG,
  });
  const [{ engine }, nn, { inChannels, outChannels }] = [m, network(m, options.nn), options];
  // Without a root weight and a bias the layer has no entries of its own, but its network's show that it is not new.
  const { entries } = m.build;
  const isLoaded = entries.names(m.nameOf("nn.")).some((name) => entries.describe(name)?.isLoaded);
  m.refusePyg1("lin.weight", "root");
  const usesOwn = m.flag("rootWeight", options.rootWeight, "lin.weight", !isLoaded);
  const hasBias = m.flag("bias", options.bias, "bias", !isLoaded);
  const outputs =
    usesOwn || hasBias ? m.size("outChannels", outChannels, usesOwn ? "lin.weight" : "bias", 0) : outChannels;
  const ownInputs = usesOwn ? m.size("inChannels", sideOf(inChannels, 1), "lin.weight", 1) : undefined;
  const root = usesOwn ? dense(m, "lin", [ownInputs as number, outputs as number], false) : undefined;
  const bias = hasBias ? m.take("bias", [outputs as number], zeros) : undefined;
  const inputs = sideOf(inChannels, 0);
  return {
    forward(nodes, graph, edgeAttr) {
      const [x, own] = sides(m, nodes, graph, {
        inputs: inputs === -1 ? undefined : inputs,
        ownInputs,
        usesOwn,
        takesPair: true,
      });
      const [edges, rows] = [graph.numEdges, x.shape[1] as number];
      const matrices = nn(edgeFeatures(m, graph, edgeAttr));
      const columns = outputs ?? Math.ceil((matrices.shape[1] ?? 0) / rows);
      checkShape(m.fail, "the result of nn", matrices.shape, [edges, rows * columns]);
      const sent = atSource(engine, graph, x).reshape([edges, 1, rows]);
      const edge = sent.matmul(matrices.reshape([edges, rows, columns])).reshape([edges, columns]);
      const received = engine.aggregate(graph, null, { edge, reduce: options.aggr, bias: bias?.() });
      return root ? received.add(root(own)) : received;
    },
  };
}

/** PyG's NNConv, also called ECConv. */
export function nnConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options: NnConvOptions & LayerOptions,
): Layer<[x: Nodes, graph: Graph, edgeAttr: Input]> {
  return makeLayer("nnConv", nnConvDesign, [engine, source, prefix, options], "nn");
}

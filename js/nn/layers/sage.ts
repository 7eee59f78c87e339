import type { Engine, Graph } from "../../core/index.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Nodes, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { AGGR, type Aggr, FLAG, SIZE, WIDTHS } from "../options.js";
import { aggregateThrough, channels, dense } from "../parts/dense.js";
import { sideOf, sides } from "../parts/nodes.js";

export interface SageOptions {
  inChannels?: number | readonly [number, number];
  outChannels?: number;
  /** "mean" by default. */
  aggr?: Aggr;
  /** Whether each row of the result is scaled to length 1. */
  normalize?: boolean;
  rootWeight?: boolean;
  project?: boolean;
  bias?: boolean;
}

export function sageConvDesign(m: Module<SageOptions>): Design<[x: Nodes, graph: Graph]> {
  const options = m.read({
    inChannels: WIDTHS,
    outChannels: SIZE,
    aggr: AGGR,
    normalize: FLAG,
    rootWeight: FLAG,
    project: FLAG,
    bias: FLAG,
  });
  m.refusePyg1("lin_l.weight", "weight", "lin_rel.weight");
  const [inputs, outputs] = channels(m, "lin_l", sideOf(options.inChannels, 0), options.outChannels);
  const project = m.flag("project", options.project, "lin.weight", false) && dense(m, "lin", [inputs, inputs], true);
  const lin = dense(m, "lin_l", [inputs, outputs], m.flag("bias", options.bias, "lin_l.bias", true));
  const usesOwn = m.flag("rootWeight", options.rootWeight, "lin_r.weight", true);
  const ownInputs = usesOwn ? m.size("inChannels", sideOf(options.inChannels, 1), "lin_r.weight", 1) : undefined;
  const root = ownInputs !== undefined && dense(m, "lin_r", [ownInputs, outputs], false);
  return {
    inputs,
    outputs,
    forward(nodes, graph) {
      const [x, own] = sides(m, nodes, graph, { inputs, ownInputs, usesOwn, takesPair: true });
      const sent = project ? project(x).relu() : x;
      const neighbours = aggregateThrough(m, lin, graph, sent, options.aggr ?? "mean");
      const out = root ? neighbours.add(root(own)) : neighbours;
      // torch divides by at least 1e-12.
      return options.normalize ? out.mul(out.mul(out).sum({ axis: 1, keepDims: true }).maximum(1e-24).rsqrt()) : out;
    },
  };
}

/** PyG's SAGEConv. */
export function sageConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: SageOptions & LayerOptions,
): Layer<[x: Nodes, graph: Graph]> {
  return makeLayer("sageConv", sageConvDesign, [engine, source, prefix, options]);
}

// What GAT, GATv2 and the graph transformer share: heads, loops with features, and the weighted sum.
import type { Engine, Graph, Input, Tensor } from "../../core/index.js";
import { another, type Floats } from "../check.js";
import type { Parameter } from "../entries.js";
import type { Design, Layer, Nodes } from "../layer.js";
import type { Module } from "../module.js";
import {
  AGGR,
  type Aggr,
  FLAG,
  FRACTION,
  NUMBER,
  type Read,
  type Reduction,
  type Rule,
  SIZE,
  WIDTH,
  WIDTHS,
} from "../options.js";
import { glorot, zeros } from "../starts.js";
import { dense } from "./dense.js";
import { optionalFeatures } from "./edges.js";

export type AttentionArgs = [x: Nodes, graph: Graph, edgeAttr?: Input];

export interface Attended {
  out: Tensor<"float32">;
  /** The graph that was used, loops included. */
  graph: Graph;
  /** The weights, as [edges, heads]. */
  alpha: Tensor<"float32">;
}

export interface AttentionLayer extends Layer<AttentionArgs> {
  /** As `forward`, with the attention weights. */
  attention(...args: AttentionArgs): Attended;
}

export interface AttentionOptions {
  inChannels?: number | readonly [number, number];
  /** For each head. */
  outChannels?: number;
  heads?: number;
  /** Whether the heads are laid side by side (the default), and not averaged. */
  concat?: boolean;
  /** Of the attention weights. */
  dropout?: number;
  edgeDim?: number;
  bias?: boolean;
}

export interface GatOptions extends AttentionOptions {
  /** 0.2 by default. */
  negativeSlope?: number;
  /** True by default. On a bipartite graph it must be false. */
  addSelfLoops?: boolean;
  /** The features of an added loop: a number, or by default the "mean" of those that reach its node. */
  fillValue?: number | Aggr;
  residual?: boolean;
}

export const attentionRules = () =>
  ({
    inChannels: WIDTHS,
    outChannels: SIZE,
    heads: SIZE,
    concat: FLAG,
    dropout: FRACTION,
    edgeDim: WIDTH,
    bias: FLAG,
  }) as const;

export function gatRules() {
  const fillValue: Rule<number | Reduction> = [
    `a number or ${AGGR[0]}`,
    (value, fail) => NUMBER[1](value, fail) ?? AGGR[1](value, fail),
  ];
  return { ...attentionRules(), negativeSlope: NUMBER, addSelfLoops: FLAG, fillValue, residual: FLAG };
}
type GatRead = Read<ReturnType<typeof gatRules>>;

/** `run` gives `alpha` at least when it is asked to. */
export function attending(
  sizes: { inputs: number; outputs: number },
  run: (args: AttentionArgs, wantsAlpha: boolean) => { out: Floats; graph: Graph; alpha?: Floats },
): Design<AttentionArgs> & Pick<AttentionLayer, "attention"> {
  return {
    ...sizes,
    forward: (x, graph, edgeAttr) => run([x, graph, edgeAttr], false).out,
    attention(...args) {
      const { out, graph, alpha } = run(args, true);
      // Turning a graph around twice gives a new handle on it.
      return { out, graph: graph.reverse().reverse(), alpha: another(alpha as Floats) };
    },
  };
}

/** The option `edgeDim`, as the entry `lin_edge.weight` shows it. */
export function edgeDimOf(m: Module, given: number | undefined, path = "lin_edge"): number | undefined {
  const has = given !== undefined || m.describe(`${path}.weight`);
  return has ? m.size("edgeDim", given, `${path}.weight`, 1) : undefined;
}

/** The option `concat`, as the first size of one of these entries shows it. */
export function concatOf(
  m: Module,
  given: boolean | undefined,
  heads: number,
  channels: number,
  entries: string[],
): boolean {
  const width = entries.map((suffix) => m.describe(suffix)?.shape[0]).find(Boolean);
  const isShown = heads > 1 && (width === channels || width === heads * channels);
  return isShown ? m.agree("concat", given, width !== channels) : (given ?? true);
}

/** Turns attention vectors [1, H, C] into a weight [H, H · C], so that one `linear` scores every head. */
export function scorer(m: Module, suffix: string, heads: number, channels: number): Parameter {
  const vectors = m.take(suffix, [1, heads, channels], glorot);
  const data = Float32Array.from({ length: heads * heads }, (_, i) => Number(i % (heads + 1) === 0));
  return m.fold(() =>
    vectors()
      .mul({ data, shape: [heads, heads, 1] })
      .reshape([heads, heads * channels]),
  );
}

/** The sum of `values` [sources, H, C] over each node's edges, by weights [edges, H]. */
export const weighted = (engine: Engine, graph: Graph, values: Floats, alpha: Floats): Floats =>
  engine.aggregate(graph, values, { edge: alpha.reshape([...alpha.shape, 1]) });

/** From [nodes, H, C] to one row for each node. */
export function joinHeads(sums: Floats, concat: boolean): Floats {
  const [nodes, heads, channels] = sums.shape as [number, number, number];
  return concat || heads === 1 ? sums.reshape([nodes, heads * channels]) : sums.mean({ axis: 1 });
}

/** The features of a graph's edges once it has loops. As in PyG, those of its old loops are dropped. */
function withLoopFeatures(
  engine: Engine,
  graph: Graph,
  edgeMap: Tensor,
  features: Floats,
  fill: number | Reduction,
): Floats {
  const kept = engine.gather(features, edgeMap.slice({ end: graph.numEdges - graph.numDst }), { bounds: "skip" });
  const thenLoops = (value: number): Floats =>
    engine.concat([kept, engine.full([graph.numDst, features.shape[1] as number], value)]);
  if (typeof fill === "number") return thenLoops(fill);
  // The loops are given values that change nothing, so the graph's own sort serves.
  const edge = thenLoops({ sum: 0, mean: 0, min: Infinity, max: -Infinity }[fill]);
  const folded = engine.aggregate(graph, null, { edge, reduce: fill === "mean" ? "sum" : fill });
  const others = graph.inDegree().sub(1).reshape([graph.numDst, 1]);
  const filled =
    fill === "mean" ? folded.div(others.maximum(1).cast("float32")) : engine.where(others.gt(0), folded, 0);
  return engine.concat([kept, filled]);
}

/** What the two kinds of GAT do before they score their edges, and after they have summed them. */
export function gatFrame(m: Module, options: GatRead, [heads, channels, ownInputs]: [number, number, number]) {
  const { addSelfLoops = true, fillValue = "mean" } = options;
  const concat = concatOf(m, options.concat, heads, channels, ["bias", "res.weight"]);
  const [outputs, edgeDim] = [concat ? heads * channels : channels, edgeDimOf(m, options.edgeDim)];
  const bias = m.flag("bias", options.bias, "bias", true) ? m.take("bias", [outputs], zeros) : undefined;
  const hasResidual = m.flag("residual", options.residual, "res.weight", false);
  const residual = hasResidual ? dense(m, "res", [ownInputs, outputs], false, glorot) : undefined;
  return {
    outputs,
    bias,
    /** Whether the bias may be added to each head's sum. */
    isBiasByHead: outputs === heads * channels,
    linEdge: edgeDim === undefined ? undefined : dense(m, "lin_edge", [edgeDim, heads * channels], false, glorot),
    edges(given: Graph, edgeAttr: Input | undefined): [Graph, Floats | undefined] {
      if (addSelfLoops && given.isBipartite)
        m.fail("BAD_ARGUMENT", "graph is bipartite, so addSelfLoops must be false");
      const features = optionalFeatures(m, given, edgeAttr, edgeDim);
      if (!addSelfLoops) return [given, features];
      const { graph, edgeMap } = given.withSelfLoops();
      return [graph, features && withLoopFeatures(m.engine, graph, edgeMap, features, fillValue)];
    },
    finish(sums: Floats, own: Floats, hasBias = false): Floats {
      const joined = joinHeads(sums, concat);
      const out = residual ? joined.add(residual(own)) : joined;
      return bias && !hasBias ? out.add(bias()) : out;
    },
  };
}

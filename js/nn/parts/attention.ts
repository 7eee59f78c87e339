// What GAT, GATv2 and the graph transformer share: heads, and the weighted sum.
import type { Engine, Graph, Input, Tensor } from "../../core/index.js";
import { another, type Floats, graphHandle } from "../check.js";
import type { Design, Layer, Nodes } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, FRACTION, SIZE, SUM, WIDTH, WIDTHS } from "../options.js";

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
  aggr?: "sum" | "add";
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
    aggr: SUM,
  }) as const;

/** `run` gives `alpha` at least when it is asked to. */
export function attending(
  engine: Engine,
  sizes: { inputs: number; outputs: number },
  run: (args: AttentionArgs, wantsAlpha: boolean) => { out: Floats; graph: Graph; alpha?: Floats },
): Design<AttentionArgs> & Pick<AttentionLayer, "attention"> {
  return {
    ...sizes,
    forward: (x, graph, edgeAttr) => run([x, graph, edgeAttr], false).out,
    attention(...args) {
      const { out, graph, alpha } = run(args, true);
      return { out, graph: graphHandle(engine, graph), alpha: another(alpha as Floats) };
    },
  };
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

/** The sum of `values` [sources, H, C] over each node's edges, by weights [edges, H]. */
export const weighted = (engine: Engine, graph: Graph, values: Floats, alpha: Floats): Floats =>
  engine.aggregate(graph, values, { edge: alpha.reshape([...alpha.shape, 1]) });

/** From [nodes, H, C] to one row for each node. */
export function joinHeads(sums: Floats, concat: boolean): Floats {
  const [nodes, heads, channels] = sums.shape as [number, number, number];
  return concat || heads === 1 ? sums.reshape([nodes, heads * channels]) : sums.mean({ axis: 1 });
}

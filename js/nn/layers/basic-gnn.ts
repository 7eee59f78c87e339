import type { Engine, Graph, Input } from "../../core/index.js";
import { another, type Floats, floats } from "../check.js";
import { type Batch, type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import { countParts, type Module } from "../module.js";
import { ARRAY, COUNT, FLAG, FRACTION, nameAmong, readOptions, SIZE, WIDTHS } from "../options.js";
import { dense } from "../parts/dense.js";
import { sideOf } from "../parts/nodes.js";
import { batchOf } from "../parts/rows.js";
import { repeat } from "../parts/steps.js";
import { type Conv, convAt } from "./basic-gnn-convs.js";
import { type BetweenOptions, between, betweenRules, normOf } from "./between.js";
import type { Gatv2Options } from "./gatv2.js";
import type { GcnOptions } from "./gcn.js";
import type { GinOptions } from "./gin.js";
import type { SageOptions } from "./sage.js";

interface OwnOptions extends BetweenOptions {
  /** PyG's GCN, GraphSAGE, GAT or GIN. */
  conv: "gcn" | "sage" | "gat" | "gin";
  inChannels?: number | readonly [number, number];
  hiddenChannels?: number;
  outChannels?: number;
  numLayers?: number;
  dropout?: number;
  /** Which layers' results go to a last linear map. The entries do not tell "last" from "max". */
  jk?: "last" | "cat" | "max";
  /** For "gat": whether the layers are GATv2. */
  v2?: boolean;
}

/** Options that are not the model's own go to its layers. */
export type BasicGnnOptions = OwnOptions &
  Omit<GcnOptions & SageOptions & Gatv2Options & GinOptions, keyof OwnOptions | "nn">;

export interface GnnExtras {
  /** For "gcn". */
  edgeWeight?: Input;
  /** For "gat". */
  edgeAttr?: Input;
  /** For a layer norm or a graph norm. */
  batch?: Input;
  size?: number;
}

/** The model's `jk` where it was not given. The width of the last linear map shows "cat" and nothing else. */
function jumpOf(m: Module, given: OwnOptions["jk"], count: number, hidden: number): NonNullable<OwnOptions["jk"]> {
  const width = m.describe("lin.weight")?.shape[1];
  if (width === undefined || count === 1) return given ?? "last";
  if (given) m.agree('whether jk is "cat"', given === "cat", width !== hidden);
  return given ?? (width !== hidden ? "cat" : m.fail("BAD_ARGUMENT", 'give jk: the entries fit both "last" and "max"'));
}

function basicGnnDesign(m: Module<OwnOptions>): Design<[x: Input, graph: Graph, extra?: GnnExtras]> {
  const [{ engine, isNew }, rest] = [m.build, [] as [string, unknown][]];
  const options = m.read(
    {
      ...betweenRules(),
      conv: [
        'one of "gcn", "sage", "gat", "gin"',
        (value) => nameAmong(value, ["gcn", "sage", "gat", "gin"] as const, { graphsage: "sage" as const }),
      ],
      // A pair is for `to_hetero`, and its two sides are then as wide as each other.
      inChannels: [WIDTHS[0], (value, fail) => sideOf(WIDTHS[1](value, fail), 0)],
      hiddenChannels: SIZE,
      outChannels: SIZE,
      numLayers: SIZE,
      dropout: FRACTION,
      jk: ['one of "last", "cat", "max"', (value) => nameAmong(value, ["last", "cat", "max"] as const)],
      v2: FLAG,
    },
    rest,
  );
  const {
    conv: kind = m.fail("BAD_ARGUMENT", "the option conv is required"),
    inChannels,
    hiddenChannels,
    outChannels,
  } = options;
  if (options.v2 !== undefined && kind !== "gat") m.fail("BAD_ARGUMENT", 'v2 has no meaning unless conv is "gat"');
  const [others, norm] = [Object.fromEntries(rest), normOf(m, options.norm)];
  const lacking = (["inChannels", "hiddenChannels", "numLayers"] as const).find(
    (option) => !((options[option] ?? 0) > 0),
  );
  const firstEntry = `convs.0.${{ gcn: "lin.weight", sage: "lin_l.weight", gat: options.v2 ? "att" : "att_src", gin: "eps" }[kind]}`;
  if (isNew ? lacking : !m.hasUnder("convs.0."))
    m.missing(firstEntry, isNew ? `, and a new model needs ${lacking}` : "");
  const count = isNew ? (options.numLayers as number) : m.agree("numLayers", options.numLayers, countParts(m, "convs"));
  const hasJump = m.flag("whether there is a jk", options.jk ? true : undefined, "lin.weight", false);

  const convs = Array.from({ length: count }, (_, i) => {
    const isLast = i === count - 1 && !hasJump;
    const sizes = {
      inChannels: i ? hiddenChannels : inChannels,
      outChannels: (isLast && outChannels) || hiddenChannels,
    };
    const place = {
      model: { ...options, norm },
      others,
      widths: isNew ? sizes : {},
      isLast,
      first: m.at("convs.0"),
      root: m,
    };
    return convAt(kind, m.at(`convs.${i}`), place);
  });
  const [inputs, hidden] = [convs[0]?.inputs, convs[0]?.outputs as number];
  m.agree("inChannels", inChannels, inputs ?? inChannels);
  if (count > 1 || hasJump) m.agree("hiddenChannels", hiddenChannels, hidden);
  const betweens = convs
    .slice(0, hasJump ? count : -1)
    .map((_, i) => between(m, { ...options, norm }, i, hidden, options.dropout));

  const jk = jumpOf(m, options.jk, count, hidden);
  const outputs = hasJump ? m.size("outChannels", outChannels ?? (isNew ? hidden : undefined), "lin.weight", 0) : 0;
  const lin = hasJump ? dense(m, "lin", [jk === "cat" ? count * hidden : hidden, outputs], true) : undefined;
  if (!lin) m.agree("outChannels", outChannels, convs.at(-1)?.outputs);

  const edges = { gcn: "edgeWeight", gat: "edgeAttr" }[kind as string];
  return {
    forward(nodes, graph, extra) {
      const given = readOptions(m.fail, extra, { batch: ARRAY, size: COUNT, ...(edges && { [edges]: ARRAY }) });
      const [x, perEdge] = [
        floats(m, "x", nodes, ["nodes", inputs ?? "inputs"]),
        (given as Record<string, Input>)[edges ?? ""],
      ];
      const edge = perEdge === undefined ? undefined : floats(m, edges as string, perEdge);
      const usesBatch = given.batch !== undefined && (norm === "layerNorm" || norm === "graphNorm");
      const batch: Batch = usesBatch ? batchOf(m, x.shape[0] as number, given.batch, given.size) : [];
      const layer = (h: Floats, i: number): Floats => {
        const out = (convs[i] as Conv).forward(h, graph, edge);
        return betweens[i]?.(out, batch) ?? out;
      };
      if (jk === "last") {
        const last = repeat(engine, x, count, layer);
        return lin?.(last) ?? last;
      }
      const all: Floats[] = [];
      for (const i of convs.keys()) all.push(engine.scope(() => another(layer(all.at(-1) ?? x, i))));
      const joined = engine.concat(all, { axis: 1 });
      return lin?.(
        jk === "cat" ? joined : joined.reshape([x.shape[0] as number, count, hidden]).max({ axis: 1 }),
      ) as Floats;
    },
  };
}

/** The GCN, GraphSAGE, GAT and GIN of torch_geometric.nn.models. */
export function basicGnn(
  engine: Engine,
  source: Source,
  prefix: string,
  options: BasicGnnOptions & LayerOptions,
): Layer<[x: Input, graph: Graph, extra?: GnnExtras]> {
  return makeLayer("basicGnn", basicGnnDesign, [engine, source, prefix, options]);
}

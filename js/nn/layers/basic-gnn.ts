import type { Engine, Graph, Input } from "../../core/index.js";
import { another, type Floats, floats } from "../check.js";
import { type Batch, type Design, type Layer, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { COUNT, FLAG, FRACTION, nameAmong, type Rule, readOptions, SIZE, WIDTH } from "../options.js";
import { dense } from "../parts/dense.js";
import { batchOf } from "../parts/rows.js";
import { repeat } from "../parts/steps.js";
import { type BetweenOptions, type BetweenRead, between, betweenRules, countParts, shownNorm } from "./between.js";
import { gatConvDesign } from "./gat.js";
import { type Gatv2Options, gatv2ConvDesign } from "./gatv2.js";
import { type GcnOptions, gcnConvDesign } from "./gcn.js";
import { type GinOptions, ginConvDesign } from "./gin.js";
import { type MlpOptions, mlpDesign } from "./mlp.js";
import { type SageOptions, sageConvDesign } from "./sage.js";
import { sequentialDesign } from "./sequential.js";

interface OwnOptions extends BetweenOptions {
  /** PyG's GCN, GraphSAGE, GAT or GIN. */
  conv: "gcn" | "sage" | "gat" | "gin";
  inChannels?: number;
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

type Conv = Design<[x: Input, graph: Graph, edges?: Input]>;
/** The widths are those of a new layer. */
type Widths = { inChannels?: number; outChannels?: number };

/** GIN's layers each have a network of two linear maps. */
function gin(m: Module, widths: Widths, model: BetweenRead, others: object): Conv {
  const { act, actFirst, actKwargs, normKwargs } = model;
  const norm = m.build.isNew ? model.norm : (model.norm ?? undefined);
  const options = {
    ...widths,
    hiddenChannels: widths.outChannels,
    numLayers: 2,
    act,
    actFirst,
    actKwargs,
    norm,
    normKwargs,
  };
  // PyG 2.0.0 and 2.0.1 had a Sequential here.
  const old = m.describe("nn.3.weight");
  const nn = old
    ? {
        ...sequentialDesign(m.at("nn", { steps: ["linear", "batchNorm", "relu", "linear"] as const })),
        outputs: old.shape[0],
      }
    : mlpDesign(m.at("nn", options as MlpOptions));
  return { ...nn, forward: ginConvDesign(m.at("", { ...others, nn: (h: Floats) => nn.forward(h) })).forward };
}

/** `isOutput` is undefined if the options do not say whether this layer gives the model's own output. */
function gat(
  m: Module,
  widths: Widths,
  v2: boolean | undefined,
  isOutput: boolean | undefined,
  others: Gatv2Options,
): Conv {
  const { heads = 1 } = others;
  // A layer that gives the model's output averages its heads.
  const concat = isOutput === undefined ? undefined : isOutput ? false : others.concat;
  const outChannels = widths.outChannels && widths.outChannels / (concat === false ? 1 : heads);
  if (outChannels && outChannels % 1) m.fail("BAD_ARGUMENT", `heads is ${heads}, which does not divide hiddenChannels`);
  const part = m.at("", {
    ...others,
    ...widths,
    outChannels,
    concat: concat ?? (others.concat === false ? false : undefined),
  });
  return m.flag("v2", v2, "att", false) ? gatv2ConvDesign(part) : gatConvDesign(part);
}

function basicGnnDesign(m: Module<OwnOptions>): Design<[x: Input, graph: Graph, extra?: GnnExtras]> {
  const [{ engine, isNew }, rest] = [m.build, [] as [string, unknown][]];
  const options = m.read(
    {
      ...betweenRules(),
      conv: [
        'one of "gcn", "sage", "gat", "gin"',
        (value) => nameAmong(value, ["gcn", "sage", "gat", "gin"], { graphsage: "sage" }),
      ],
      inChannels: WIDTH,
      hiddenChannels: SIZE,
      outChannels: SIZE,
      numLayers: SIZE,
      dropout: FRACTION,
      jk: ['one of "last", "cat", "max"', (value) => nameAmong(value, ["last", "cat", "max"])],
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
  const [others, { norm = shownNorm(m) }] = [Object.fromEntries(rest), options];
  const lacking = (["inChannels", "hiddenChannels", "numLayers"] as const).find(
    (option) => !((options[option] ?? 0) > 0),
  );
  const firstEntry = `convs.0.${{ gcn: "lin.weight", sage: "lin_l.weight", gat: options.v2 ? "att" : "att_src", gin: "eps" }[kind]}`;
  if (isNew ? lacking : !m.hasUnder("convs.0."))
    m.missing(firstEntry, isNew ? `, and a new model needs ${lacking}` : "");
  const count = isNew ? (options.numLayers as number) : m.agree("numLayers", options.numLayers, countParts(m, "convs"));
  const hasJump = m.flag("whether there is a jk", options.jk ? true : undefined, "lin.weight", false);

  const convs = Array.from({ length: count }, (_, i): Conv => {
    const [part, isLast] = [m.at(`convs.${i}`), i === count - 1 && !hasJump];
    const sizes = {
      inChannels: i ? hiddenChannels : inChannels,
      outChannels: (isLast && outChannels) || hiddenChannels,
    };
    const widths = isNew ? sizes : {};
    if (kind === "gcn") return gcnConvDesign(part.at("", { ...others, ...widths }));
    if (kind === "sage") return sageConvDesign(part.at("", { ...others, ...widths }));
    if (kind === "gin") return gin(part, widths, { ...options, norm }, others);
    // Heads of another width than the first layer's can only be those of an output.
    const [first, own] = [0, i].map(
      (at) => (m.describe(`convs.${at}.att_src`) ?? m.describe(`convs.${at}.att`))?.shape[2],
    );
    const isOutput = isLast && (outChannels !== undefined || (!isNew && (first !== own || undefined)));
    const hasHeads = (part.describe("att_src") ?? part.describe("att"))?.shape[1] !== 1 && others.concat !== false;
    if (isOutput === undefined && hasHeads && !hiddenChannels && !part.hasUnder("bias") && !part.hasUnder("res.")) {
      m.fail("BAD_ARGUMENT", "the entries do not show outChannels: give it, or hiddenChannels if the model has none");
    }
    return gat(part, widths, options.v2, isOutput, { ...others, dropout: options.dropout });
  });
  const [inputs, hidden] = [convs[0]?.inputs, convs[0]?.outputs as number];
  m.agree("inChannels", inChannels, inputs ?? inChannels);
  if (count > 1 || hasJump) m.agree("hiddenChannels", hiddenChannels, hidden);
  const betweens = convs
    .slice(0, hasJump ? count : -1)
    .map((_, i) => between(m, { ...options, norm }, i, hidden, options.dropout));

  const isWide = !isNew && m.describe("lin.weight")?.shape[1] !== hidden;
  const {
    jk = hasJump && count > 1
      ? isWide
        ? "cat"
        : m.fail("BAD_ARGUMENT", 'give jk: the entries fit both "last" and "max"')
      : "last",
  } = options;
  if (hasJump && !isNew && count > 1) m.agree('whether jk is "cat"', jk === "cat", isWide);
  const outputs = hasJump ? m.size("outChannels", outChannels ?? (isNew ? hidden : undefined), "lin.weight", 0) : 0;
  const lin = hasJump ? dense(m, "lin", [jk === "cat" ? count * hidden : hidden, outputs], true) : undefined;
  if (!lin) m.agree("outChannels", outChannels, convs.at(-1)?.outputs);

  const input: Rule<Input> = ["an array", (value) => (value ?? undefined) as Input | undefined];
  const edges = { gcn: "edgeWeight", gat: "edgeAttr" }[kind as string];
  return {
    forward(nodes, graph, extra) {
      const given = readOptions(m.fail, extra, { batch: input, size: COUNT, ...(edges && { [edges]: input }) });
      const [x, perEdge] = [
        floats(m, "x", nodes, ["nodes", inputs ?? "inputs"]),
        (given as Record<string, Input>)[edges ?? ""],
      ];
      const edge = perEdge === undefined ? undefined : floats(m, edges as string, perEdge);
      const usesBatch = given.batch !== undefined && (norm === "layerNorm" || norm === "graphNorm");
      const batch: Batch = usesBatch ? batchOf(m, x.shape[0] as number, given.batch, given.size) : [];
      const layer = (h: Floats, i: number): Floats => {
        const convolve = (): Floats => engine.scope(() => (convs[i] as Conv).forward(h, graph, edge));
        const activated = betweens[i]?.((act) => (act ? engine.activate(convolve(), act) : convolve()), batch);
        return activated ?? convolve();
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
  options: BasicGnnOptions,
): Layer<[x: Input, graph: Graph, extra?: GnnExtras]> {
  return makeLayer("basicGnn", basicGnnDesign, [engine, source, prefix, options]);
}

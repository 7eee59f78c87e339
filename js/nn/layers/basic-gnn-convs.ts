// The convolutions of PyG's GCN, GraphSAGE, GAT and GIN, as those models set them up.
import type { Graph, Input } from "../../core/index.js";
import type { Floats } from "../check.js";
import type { Design } from "../layer.js";
import type { Module } from "../module.js";
import { type BetweenRead, shownNorm } from "./between.js";
import { gatConvDesign } from "./gat.js";
import { type Gatv2Options, gatv2ConvDesign } from "./gatv2.js";
import { gcnConvDesign } from "./gcn.js";
import { ginConvDesign } from "./gin.js";
import { type MlpOptions, mlpDesign } from "./mlp.js";
import { sageConvDesign } from "./sage.js";
import { sequentialDesign } from "./sequential.js";

export type Conv = Design<[x: Input, graph: Graph, edges?: Input]>;

/** Where a convolution stands in its model. */
export interface Place {
  /** The model's own options, and those that it passes on. */
  model: BetweenRead & { hiddenChannels?: number; outChannels?: number; dropout?: number; v2?: boolean };
  others: Gatv2Options;
  /** The sizes of a new layer. */
  widths: { inChannels?: number; outChannels?: number };
  /** Whether its result is the model's. */
  isLast: boolean;
  /** The model's first convolution. */
  first: Module;
  /** The model itself. */
  root: Module;
}

/** The norm inside one of GIN's networks. */
function innerNorm(m: Module, { model, root }: Place): BetweenRead["norm"] {
  if (m.build.isNew) return model.norm;
  const shown = shownNorm(m.at("nn"));
  // Before PyG 2.1 it was a batch norm whatever the model's own was, so entries that show a norm have the last word.
  if (shown !== null) return shown ?? model.norm ?? undefined;
  // PyG passes on a norm that was given by name, but not one that was given as a module.
  return root.hasUnder("norms.") ? null : model.norm;
}

/** GIN's layers each have a network of two linear maps. */
function gin(m: Module, place: Place): Conv {
  const [{ model, others, widths }, norm] = [place, innerNorm(m, place)];
  const { act, actFirst, actKwargs } = model;
  const normKwargs = model.norm && model.norm !== norm ? undefined : model.normKwargs;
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
  const [old, steps] = [m.describe("nn.3.weight"), ["linear", "batchNorm", "relu", "linear"] as const];
  const nn = old
    ? { ...sequentialDesign(m.at("nn", { steps })), outputs: old.shape[0] }
    : mlpDesign(m.at("nn", options as MlpOptions));
  return { ...nn, forward: ginConvDesign(m.at("", { ...others, nn: (h: Floats) => nn.forward(h) })).forward };
}

/**
 * The option `concat` of a GAT layer. The last layer of a model that has `outChannels` averages its heads, whatever the
 * option says. Where that size was not given, undefined leaves it to the layer's bias to show.
 */
function concatAt(m: Module, { model, others: { concat }, isLast, first }: Place): boolean | undefined {
  if (!isLast || concat === false) return concat;
  if (model.outChannels !== undefined) return false;
  if (m.build.isNew) return concat;
  const [own, usual] = [m, first].map((part) => (part.describe("att_src") ?? part.describe("att"))?.shape);
  // Heads of another width than the first layer's can only be those of an output.
  if (own?.[2] !== usual?.[2]) return false;
  if (own?.[1] === 1 || model.hiddenChannels || m.hasUnder("bias") || m.hasUnder("res.")) return undefined;
  return m.fail(
    "BAD_ARGUMENT",
    "the entries do not show outChannels: give it, or hiddenChannels if the model has none",
  );
}

function gat(m: Module, place: Place): Conv {
  const [{ model, others, widths }, concat] = [place, concatAt(m, place)];
  const outChannels = widths.outChannels && widths.outChannels / (concat === false ? 1 : (others.heads ?? 1));
  if (outChannels && outChannels % 1)
    m.fail("BAD_ARGUMENT", `heads is ${others.heads}, which does not divide hiddenChannels`);
  const part = m.at("", { ...others, ...widths, outChannels, concat, dropout: model.dropout });
  return m.flag("v2", model.v2, "att", false) ? gatv2ConvDesign(part) : gatConvDesign(part);
}

export function convAt(kind: "gcn" | "sage" | "gat" | "gin", m: Module, place: Place): Conv {
  if (kind === "gin") return gin(m, place);
  if (kind === "gat") return gat(m, place);
  const part = m.at<object>("", { ...place.others, ...place.widths });
  return kind === "gcn" ? gcnConvDesign(part) : sageConvDesign(part);
}

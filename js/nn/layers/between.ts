// What PyG's MLP and its whole models put between two layers: a norm, an activation and dropout.

import type { Activation, Input } from "../../core/index.js";
import { isRecord, show } from "../../shared/show.js";
import type { Floats } from "../check.js";
import type { Batch, Design } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, nameAmong, type Read, type Rule } from "../options.js";
import { type Act, activating, activationNamed } from "../parts/activations.js";
import { dropout } from "../parts/steps.js";
import { type BatchNormOptions, batchNormDesign } from "./batch-norm.js";
import { graphNormDesign } from "./graph-norm.js";
import { type LayerNormOptions, layerNormLayerDesign } from "./layer-norm.js";

type NormName = "batchNorm" | "layerNorm" | "graphNorm";
/** null is PyG's None. "layerNorm" needs `normKwargs.mode`, except in a new model, where it is "graph" as in PyG. */
export type Norm = NormName | "batch_norm" | "layer_norm" | "graph_norm" | null;

export interface BetweenOptions {
  /** "relu" by default. */
  act?: Act;
  /** Whether the activation comes before the norm. */
  actFirst?: boolean;
  actKwargs?: { negativeSlope?: number };
  norm?: Norm;
  normKwargs?: BatchNormOptions & Partial<LayerNormOptions>;
}

export function betweenRules() {
  const kwargs: Rule<object> = ["an object", (value) => (isRecord(value) ? value : undefined)];
  const act: Rule<Activation | null> = [
    "an activation or null",
    (value) => (value === null ? null : activationNamed(value)),
  ];
  const shorter = { batch: "batchNorm", layer: "layerNorm", graph: "graphNorm" } as const;
  const norm: Rule<NormName | null> = [
    'one of "batchNorm", "layerNorm", "graphNorm", null',
    (value) => (value === null ? null : nameAmong(value, Object.values(shorter), shorter)),
  ];
  return { act, actFirst: FLAG, actKwargs: kwargs, norm, normKwargs: kwargs };
}
export type BetweenRead = Read<ReturnType<typeof betweenRules>>;

/** The kind of norm that the entries under "norms.0" show. Undefined if they fit several. */
export function shownNorm(m: Module): NormName | null | undefined {
  const has = (suffix: string): boolean => m.hasUnder(`norms.0.${suffix}`);
  if (has("module.") || has("running_mean")) return "batchNorm";
  return has("mean_scale") ? "graphNorm" : has("") ? undefined : null;
}

/** The option `norm`, or else what the entries show. */
export function normOf(m: Module, given: NormName | null | undefined): NormName | null {
  const norm = given === undefined ? shownNorm(m) : given;
  if (norm !== undefined) return norm;
  const choices = `norm: "layerNorm" with normKwargs: {mode}, or norm: "batchNorm"; strew has no RMSNorm, GroupNorm or InstanceNorm`;
  return m.fail("BAD_ARGUMENT", `the entries under ${show(m.nameOf("norms.0"))} fit several norms. Give ${choices}`);
}

export type Between = (h: Floats, batch: Batch) => Floats;

/** What follows layer `number`, whose result is `width` wide. `options.norm` is the norm to use. */
export function between(m: Module, options: BetweenRead, number: number, width: number, chance?: number): Between {
  const { act = "relu", actFirst, norm: kind } = options;
  const activation = act && activating(m, act, options.actKwargs);
  const part = <O extends object>(defaults?: O): Module<O> =>
    m.at(`norms.${number}`, { ...defaults, ...options.normKwargs, inChannels: width } as O);
  const designs = {
    batchNorm: () => batchNormDesign(part(), true),
    layerNorm() {
      if (!m.build.isNew && (options.normKwargs as Partial<LayerNormOptions> | undefined)?.mode == null)
        m.fail("BAD_ARGUMENT", `a layer norm needs normKwargs: {mode}: "node" for torch's, "graph" for PyG's default`);
      return layerNormLayerDesign(part<LayerNormOptions>({ mode: "graph" }));
    },
    graphNorm: () => graphNormDesign(part()),
  };
  const norm: Design<[x: Input, ...Batch]> | undefined = kind ? designs[kind]() : undefined;
  const activate = (h: Floats): Floats => (activation ? m.engine.activate(h, activation) : h);
  const normalize = (h: Floats, batch: Batch): Floats => norm?.forward(h, ...batch) ?? h;
  return (h, batch) => dropout(m, actFirst ? normalize(activate(h), batch) : activate(normalize(h, batch)), chance);
}

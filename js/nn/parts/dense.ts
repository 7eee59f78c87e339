// A linear map, which most layers have several of.
import type { Graph } from "../../core/index.js";
import type { Floats } from "../check.js";
import type { Parameter, Start } from "../entries.js";
import type { Module } from "../module.js";
import type { Reduction } from "../options.js";
import { uniform } from "../starts.js";

export interface Dense {
  (x: Floats): Floats;
  /** [outputs, inputs] */
  weight: Parameter;
  bias: Parameter | undefined;
}

/** The entries `weight` and `bias` under `path`. By default both start as those of torch's Linear do. */
export function dense(
  m: Module,
  path: string,
  [inputs, outputs]: [number, number],
  hasBias: boolean,
  start?: Start,
  biasStart?: Start,
): Dense {
  const [part, usual] = [m.at(path), uniform(inputs ** -0.5)];
  const weight = part.take("weight", [outputs, inputs], start ?? usual);
  const bias = hasBias ? part.take("bias", [outputs], biasStart ?? usual) : undefined;
  const apply = (x: Floats): Floats => m.engine.linear(x, weight(), { bias: bias?.() });
  return Object.assign(apply, { weight, bias });
}

/** The options `inChannels` and `outChannels`, as the matrix under `path` shows them. */
export function channels(
  m: Module,
  path: string,
  inputs: number | undefined,
  outputs: number | undefined,
): [number, number] {
  const part = m.at(path);
  return [part.size("inChannels", inputs, "weight", 1), part.size("outChannels", outputs, "weight", 0)];
}

/** `lin(aggregate(x))`. A sum or a mean commutes with the linear map, so it runs on whichever side is narrower. */
export function aggregateThrough(
  m: Module,
  lin: Dense,
  graph: Graph,
  x: Floats,
  reduce: Reduction,
  edge?: Floats,
): Floats {
  const [{ engine }, weight] = [m, lin.weight()];
  const [outputs, inputs] = weight.shape as [number, number];
  return (reduce === "sum" || reduce === "mean") && outputs < inputs
    ? engine.aggregate(graph, engine.linear(x, weight), { reduce, edge, bias: lin.bias?.() })
    : lin(engine.aggregate(graph, x, { reduce, edge }));
}

import type { Engine, Input } from "../../core/index.js";
import { type Floats, floats, unexpected } from "../check.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, FRACTION, listOf, nameAmong, readOptions } from "../options.js";
import { type Act, activating, activationNamed } from "../parts/activations.js";
import { dropout, repeat } from "../parts/steps.js";
import { batchNormDesign } from "./batch-norm.js";
import { layerNormLayerDesign } from "./layer-norm.js";
import { linearLayerDesign } from "./linear.js";

/** "layerNorm" is torch's. */
export type Step = NonNullable<Act> | "linear" | "batchNorm" | "batch_norm" | "layerNorm" | "layer_norm" | "dropout";

export interface SequentialOptions {
  /** A step takes its layer's options. "dropout" takes `p` (0.5), and "leakyRelu" `negativeSlope` (0.01). */
  steps: readonly (Step | readonly [Step, options: object])[];
}

function stepAt(m: Module, number: number, [name, options]: unknown[]): (h: Floats) => Floats {
  const [path, given] = [String(number), options as object | undefined];
  switch (nameAmong(name, ["linear", "batchNorm", "layerNorm", "dropout"])) {
    case "linear":
      return linearLayerDesign(m.at(path, given)).forward;
    case "batchNorm":
      return batchNormDesign(m.at(path, given)).forward;
    case "layerNorm":
      return layerNormLayerDesign(m.at(path, { mode: "node" as const, ...given })).forward;
    case "dropout": {
      const { p = 0.5 } = readOptions(m.fail, given, { p: FRACTION, inplace: FLAG });
      return (h) => dropout(m, h, p);
    }
    default: {
      const expected = 'an activation, "linear", "batchNorm", "layerNorm" or "dropout"';
      const activation = activating(
        m,
        activationNamed(name) ?? unexpected(m.fail, `steps[${number}]`, name, expected),
        given,
      );
      return (h) => m.engine.activate(h, activation);
    }
  }
}

export function sequentialDesign(m: Module<SequentialOptions>): Design<[x: Input]> {
  const { steps: given } = m.read({
    steps: ["a list of steps", (value) => listOf(value, (step): unknown[] => (Array.isArray(step) ? step : [step]))],
  });
  const steps = (given ?? m.fail("BAD_ARGUMENT", "the option steps is required")).map((step, i) => stepAt(m, i, step));
  return { forward: (x) => repeat(m.engine, floats(m, "x", x), steps.length, (h, i) => steps[i]?.(h) as Floats) };
}

/** torch.nn.Sequential: step i has the entries under "prefix.i". */
export function sequential(
  engine: Engine,
  source: Source,
  prefix: string,
  options: SequentialOptions & LayerOptions,
): Layer<[x: Input]> {
  return makeLayer("sequential", sequentialDesign, [engine, source, prefix, options]);
}

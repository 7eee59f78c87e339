import type { Engine, Input } from "../../core/index.js";
import { checkShape, floats } from "../check.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, nameAmong, SIZE, WIDTH } from "../options.js";
import { channels, dense } from "../parts/dense.js";
import { glorot, zeros } from "../starts.js";

export interface LinearOptions {
  inChannels?: number;
  outChannels?: number;
  /** torch's names for those two. */
  inFeatures?: number;
  outFeatures?: number;
  bias?: boolean;
  /** "uniform" and "kaiming_uniform" both come to the default. */
  weightInitializer?: "glorot" | "uniform" | "kaiming_uniform";
  biasInitializer?: "zeros";
}

export function linearLayerDesign(m: Module<LinearOptions>): Design<[x: Input]> {
  const options = m.read({
    inChannels: WIDTH,
    outChannels: SIZE,
    inFeatures: SIZE,
    outFeatures: SIZE,
    bias: FLAG,
    weightInitializer: [
      'one of "glorot", "uniform", "kaiming_uniform"',
      (value) => nameAmong(value, ["glorot", "uniform", "kaimingUniform"]),
    ],
    biasInitializer: ['"zeros"', (value) => (value === "zeros" ? zeros : undefined)],
  });
  const { inChannels = options.inFeatures, outChannels = options.outFeatures } = options;
  const [inputs, outputs] = channels(m, "", inChannels, outChannels);
  const start = options.weightInitializer === "glorot" ? glorot : undefined;
  const lin = dense(
    m,
    "",
    [inputs, outputs],
    m.flag("bias", options.bias, "bias", true),
    start,
    options.biasInitializer,
  );
  return {
    forward(given) {
      const x = floats(m, "x", given);
      checkShape(m.fail, "x", x.shape, [...x.shape.slice(0, -1), inputs]);
      return lin(x);
    },
  };
}

/** torch's and PyG's Linear, over the last axis. */
export function linearLayer(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: LinearOptions & LayerOptions,
): Layer<[x: Input]> {
  return makeLayer("linearLayer", linearLayerDesign, [engine, source, prefix, options]);
}

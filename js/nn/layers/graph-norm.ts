import type { Engine, Input } from "../../core/index.js";
import { floats } from "../check.js";
import { type Batch, type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { NOT_NEGATIVE, SIZE } from "../options.js";
import { batchOf, groupsOf } from "../parts/rows.js";
import { constant, zeros } from "../starts.js";

export interface GraphNormOptions {
  inChannels?: number;
  /** 1e-5 by default. */
  eps?: number;
}

export function graphNormDesign(m: Module<GraphNormOptions>): Design<[x: Input, ...Batch]> {
  const { inChannels, eps = 1e-5 } = m.read({ inChannels: SIZE, eps: NOT_NEGATIVE });
  const inputs = m.size("inChannels", inChannels, "mean_scale", 0);
  const weight = m.take("weight", [inputs], constant(1));
  const bias = m.take("bias", [inputs], zeros);
  const meanScale = m.take("mean_scale", [inputs], constant(1));
  return {
    forward(given, batch, size) {
      const [{ engine }, x] = [m, floats(m, "x", given, ["nodes", inputs])];
      const rows = x.shape[0] as number;
      const groups = groupsOf(engine, x, ...batchOf(m, rows, batch, size));
      const centred = x.sub(groups.spread(groups.mean(x).mul(meanScale())));
      const scale = groups.mean(centred.mul(centred)).add(eps).rsqrt().mul(weight());
      return centred.mul(groups.spread(scale)).add(bias());
    },
  };
}

/** PyG's GraphNorm. */
export function graphNorm(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: GraphNormOptions & LayerOptions,
): Layer<[x: Input, ...Batch]> {
  return makeLayer("graphNorm", graphNormDesign, [engine, source, prefix, options]);
}

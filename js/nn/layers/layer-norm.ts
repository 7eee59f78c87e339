import type { Engine, Input } from "../../core/index.js";
import { checkShape, type Floats, floats } from "../check.js";
import { type Batch, type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, NOT_NEGATIVE, nameAmong, SIZE, wholeFrom } from "../options.js";
import { batchOf, groupsOf } from "../parts/rows.js";
import { constant, zeros } from "../starts.js";

export interface LayerNormOptions {
  /** torch's LayerNorm is "node", and PyG's defaults to "graph". Their entries look alike. */
  mode: "node" | "graph";
  inChannels?: number;
  /** torch's name for `inChannels`. */
  normalizedShape?: number | readonly [number];
  /** 1e-5 by default. */
  eps?: number;
  affine?: boolean;
  /** torch's name for `affine`. */
  elementwiseAffine?: boolean;
  bias?: boolean;
}

export function layerNormLayerDesign(m: Module<LayerNormOptions>): Design<[x: Input, ...Batch]> {
  const { engine } = m;
  const options = m.read({
    mode: ['"node" or "graph"', (value) => nameAmong(value, ["node", "graph"])],
    inChannels: SIZE,
    normalizedShape: [
      "one size",
      (value) => wholeFrom(Array.isArray(value) && value.length === 1 ? value[0] : value, 1),
    ],
    eps: NOT_NEGATIVE,
    affine: FLAG,
    elementwiseAffine: FLAG,
    bias: FLAG,
  });
  const { mode, eps = 1e-5, affine = options.elementwiseAffine, inChannels = options.normalizedShape } = options;
  if (!mode)
    m.fail("BAD_ARGUMENT", `the option mode is required: "node" for torch's LayerNorm, "graph" for PyG's default`);
  const isAffine = m.flag("affine", affine, "weight", true);
  const inputs = isAffine ? m.size("inChannels", inChannels, "weight", 0) : inChannels;
  const weight = isAffine ? m.take("weight", [inputs as number], constant(1)) : undefined;
  const bias =
    isAffine && m.flag("bias", options.bias, "bias", true) ? m.take("bias", [inputs as number], zeros) : undefined;

  /** Normalises all the values of each graph together. */
  function overGraphs(x: Floats, batch?: Input, size?: number): Floats {
    const rows = x.shape[0] as number;
    const groups = groupsOf(engine, x, ...batchOf(m, rows, batch, size));
    const mean = (values: Floats): Floats => groups.mean(values.mean({ axis: 1, keepDims: true, fill: 0 }));
    const centred = x.sub(groups.spread(mean(x)));
    const variance = mean(centred.mul(centred));
    // Without a batch PyG adds eps to the root. The gradient of that root is 0 where the variance is.
    const spread = batch == null ? variance.maximum(1e-37).sqrt().add(eps) : variance.add(eps).sqrt();
    return centred.div(groups.spread(spread));
  }

  return {
    forward(given, batch, size) {
      const x = floats(m, "x", given);
      checkShape(m.fail, "x", x.shape, [...(mode === "node" ? x.shape.slice(0, -1) : ["nodes"]), inputs ?? "inputs"]);
      if (mode === "node") return engine.layerNorm(x, { weight: weight?.(), bias: bias?.(), eps });
      const plain = overGraphs(x, batch, size);
      const scaled = weight ? plain.mul(weight()) : plain;
      return bias ? scaled.add(bias()) : scaled;
    },
  };
}

/** torch's or PyG's LayerNorm. Without `batch`, "graph" divides by std + eps, as PyG does. */
export function layerNormLayer(
  engine: Engine,
  source: Source,
  prefix: string,
  options: LayerNormOptions & LayerOptions,
): Layer<[x: Input, ...Batch]> {
  return makeLayer("layerNormLayer", layerNormLayerDesign, [engine, source, prefix, options]);
}

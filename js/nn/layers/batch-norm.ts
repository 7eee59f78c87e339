import type { Engine, Input, Tensor } from "../../core/index.js";
import { type Floats, floats } from "../check.js";
import type { Parameter } from "../entries.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, FRACTION, NOT_NEGATIVE, SIZE } from "../options.js";
import { groupsOf } from "../parts/rows.js";
import { constant } from "../starts.js";

export interface BatchNormOptions {
  inChannels?: number;
  /** torch's name for `inChannels`. */
  numFeatures?: number;
  /** 1e-5 by default. */
  eps?: number;
  /** 0.1 by default. null is torch's None: the running statistics are the plain average over all batches. */
  momentum?: number | null;
  affine?: boolean;
  bias?: boolean;
  trackRunningStats?: boolean;
  /** Whether one row may be trained on, by the running statistics. */
  allowSingleElement?: boolean;
}

const COUNTER = "num_batches_tracked";

/** Takes the count of batches. Gives the function that adds one to it and returns it, if it is there. */
function batchCounter(m: Module): (() => Tensor<"int32">) | undefined {
  const [name, { engine, store, unused, isNew }] = [m.nameOf(COUNTER), m.build];
  if (isNew) store?.set(name, engine.full([], 0, { dtype: "int64" }));
  if (!(unused.delete(name) || isNew) || !store) return undefined;
  return () => {
    // Only a wasm engine adds int64.
    const count = store.get(name).cast("int32").add(1);
    store.set(name, count);
    return count;
  };
}

/** `isWrapped` says whether a new one has PyG's keys, which are under "module". */
export function batchNormDesign(outer: Module<BatchNormOptions>, isWrapped = false): Design<[x: Input]> {
  const options = outer.read({
    inChannels: SIZE,
    numFeatures: SIZE,
    eps: NOT_NEGATIVE,
    momentum: ["a number from 0 to 1, or null", (value, fail) => (value === null ? null : FRACTION[1](value, fail))],
    affine: FLAG,
    bias: FLAG,
    trackRunningStats: FLAG,
    allowSingleElement: FLAG,
  });
  const { eps = 1e-5, momentum = 0.1, inChannels = options.numFeatures } = options;
  const { engine, store, isNew } = outer.build;
  const m = outer.at((isNew ? isWrapped : outer.hasUnder("module.")) ? "module" : "");
  const isAffine = m.flag("affine", options.affine, "weight", true);
  const tracks = m.flag("trackRunningStats", options.trackRunningStats, "running_mean", true);
  const inputs =
    isAffine || tracks ? m.size("inChannels", inChannels, tracks ? "running_mean" : "weight", 0) : inChannels;

  const take = (suffix: string, start: number, isBuffer: boolean): Parameter =>
    m.take(suffix, [inputs as number], constant(start), isBuffer);
  const weight = isAffine ? take("weight", 1, false) : undefined;
  const bias = isAffine && m.flag("bias", options.bias, "bias", true) ? take("bias", 0, false) : undefined;
  const [runningVar, runningMean] = tracks ? [take("running_var", 1, true), take("running_mean", 0, true)] : [];
  const countBatch = tracks ? batchCounter(m) : undefined;

  const scaleFor = (variance: Floats): Floats =>
    variance
      .add(eps)
      .rsqrt()
      .mul(weight?.() ?? 1);
  const scale = runningVar && m.fold(() => scaleFor(runningVar()));
  const shift =
    scale &&
    runningMean &&
    m.fold(() =>
      runningMean()
        .mul(scale())
        .neg()
        .add(bias?.() ?? 0),
    );

  /** Moves the running statistics toward those of `count` rows. With no rows they stay. */
  function track(mean: Floats, variance: Floats, count: Floats): void {
    const batches = countBatch?.();
    const share =
      momentum === null
        ? count.minimum(1).div((batches ?? m.missing(COUNTER, ", and momentum: null needs it")).cast("float32"))
        : count.minimum(1).mul(momentum);
    const unbiased = variance.mul(count.div(count.sub(1).maximum(1)));
    for (const [name, value] of Object.entries({ running_mean: mean, running_var: unbiased })) {
      const old = store?.get(m.nameOf(name)) as Floats;
      store?.set(m.nameOf(name), old.add(value.reshape(old.shape).sub(old).mul(share)));
    }
  }

  return {
    forward(given) {
      const x = floats(m, "x", given, ["rows", inputs ?? "inputs"]);
      const rows = x.shape[0] as number;
      const isTraining = store?.training && !(options.allowSingleElement && rows <= 1);
      if (scale && shift && !isTraining) return x.mul(scale()).add(shift());
      if (rows === 1) m.fail("BAD_ARGUMENT", "x has one row, and a batch's statistics need more");

      const groups = groupsOf(engine, x);
      const mean = groups.mean(x);
      const centred = x.sub(mean);
      const variance = groups.mean(centred.mul(centred));
      if (tracks) track(mean, variance, groups.count());
      const scaled = centred.mul(scaleFor(variance));
      return bias ? scaled.add(bias()) : scaled;
    },
  };
}

/** torch's BatchNorm1d, or PyG's BatchNorm, whose entries are under "module". A new one has torch's keys. */
export function batchNorm(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: BatchNormOptions & LayerOptions,
): Layer<[x: Input]> {
  return makeLayer("batchNorm", batchNormDesign, [engine, source, prefix, options]);
}

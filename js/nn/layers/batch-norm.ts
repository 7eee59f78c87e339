import type { Engine, Input } from "../../core/index.js";
import { observed } from "../../core/inside.js";
import { type Floats, floats } from "../check.js";
import type { Parameter } from "../entries.js";
import { type Design, type Layer, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, FRACTION, NOT_NEGATIVE, SIZE } from "../options.js";
import { groupsOf } from "../parts/rows.js";
import { constant, zeros } from "../starts.js";

export interface BatchNormOptions {
  inChannels?: number;
  /** torch's name for `inChannels`. */
  numFeatures?: number;
  /** 1e-5 by default. */
  eps?: number;
  /** 0.1 by default. */
  momentum?: number;
  affine?: boolean;
  trackRunningStats?: boolean;
  /** Whether one row may be trained on, by the running statistics. */
  allowSingleElement?: boolean;
}

/** Takes the count of batches, which nothing reads, and gives the function that adds one to it. */
function batchCounter(m: Module): () => void {
  const [name, { engine, store, unused, isNew }] = [m.nameOf("num_batches_tracked"), m.build];
  if (isNew) store?.set(name, engine.full([], 0, { dtype: "int64" }));
  const isThere = unused.delete(name) || isNew;
  // Only a wasm engine adds int64.
  return () => void (isThere && store?.set(name, store.get(name).cast("int32").add(1)));
}

/** `isWrapped` says whether a new one has PyG's keys, which are under "module". */
export function batchNormDesign(outer: Module<BatchNormOptions>, isWrapped = false): Design<[x: Input]> {
  const options = outer.read({
    inChannels: SIZE,
    numFeatures: SIZE,
    eps: NOT_NEGATIVE,
    momentum: FRACTION,
    affine: FLAG,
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

  const pair = (first: string, second: string, isBuffer: boolean): [Parameter, Parameter] => [
    m.take(first, [inputs as number], constant(1), isBuffer),
    m.take(second, [inputs as number], zeros, isBuffer),
  ];
  const [weight, bias] = isAffine ? pair("weight", "bias", false) : [];
  const [runningVar, runningMean] = tracks ? pair("running_var", "running_mean", true) : [];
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
    const share = count.minimum(1).mul(momentum);
    const unbiased = variance.mul(count.div(count.sub(1).maximum(1)));
    for (const [name, value] of Object.entries({ running_mean: mean, running_var: unbiased })) {
      const old = store?.get(m.nameOf(name)) as Floats;
      store?.set(m.nameOf(name), old.add(value.reshape(old.shape).sub(old).mul(share)));
    }
    countBatch?.();
  }

  return {
    forward(given) {
      const x = floats(m, "x", given, ["rows", inputs ?? "inputs"]);
      const rows = x.shape[0] as number;
      const isTraining = store?.training && !(options.allowSingleElement && rows <= 1);
      if (scale && shift && !isTraining) return x.mul(scale()).add(shift());
      if (rows === 1) m.fail("BAD_ARGUMENT", "x has one row, and a batch's statistics need more");

      const groups = groupsOf(engine, rows);
      const mean = groups.mean(x);
      const centred = x.sub(mean);
      const variance = engine.scope(() => groups.mean(centred.mul(centred)));
      if (tracks) observed(engine, undefined, () => track(mean, variance, groups.count()));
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
  options?: BatchNormOptions,
): Layer<[x: Input]> {
  return makeLayer("batchNorm", batchNormDesign, [engine, source, prefix, options]);
}

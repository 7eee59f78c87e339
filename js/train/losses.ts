// Losses. Each is a 0-d mean, as torch's.
import type { Engine, HostInput, Input, Tensor } from "../core/index.js";
import { type Checker, checkEngine, checkShape, type Floats, failing, floats, indices, isTensor } from "../nn/check.js";
import { ARRAY, readOptions } from "../nn/options.js";
import { customGrad, type WithRule } from "./custom.js";

function loss(name: string, engine: Engine, body: (m: Checker) => Floats): Floats {
  const fail = failing(name);
  checkEngine(fail, engine);
  return engine.scope(() => body({ engine, fail }));
}

/** `crossEntropy` takes a mask, so a caller may well give the others one. */
function checkNoOptions(m: Checker, options: unknown): void {
  if (options != null) m.fail("BAD_ARGUMENT", "this loss takes no options; gather the rows that count first");
}

/** It divides first, so that the sum cannot overflow. The mean of nothing is NaN, as in torch. */
function mean(terms: Floats): Floats {
  const count = terms.shape.reduce((count, size) => count * size, 1);
  return count > 0 ? terms.div(count).sum() : terms.sum().add(Number.NaN);
}

const valuesOf = (input: HostInput): ArrayLike<unknown> =>
  (input as { data?: ArrayLike<unknown> }).data ?? (input as ArrayLike<unknown>);

/** The labels as int32, with 0 where the mask hides one. Labels that the host has are checked at once. */
function checkedLabels(
  m: Checker,
  labels: Input,
  mask: Input | undefined,
  [rows, classes]: [number, number],
): [Tensor<"int32">, Tensor<"bool">?] {
  const { engine } = m;
  const given = indices(engine, labels ?? m.fail("BAD_ARGUMENT", "labels is missing"));
  checkShape(m.fail, "labels", given.shape, [rows]);
  const counts: Tensor | undefined =
    mask === undefined || isTensor(mask)
      ? mask
      : engine.tensor(mask, Array.isArray(valuesOf(mask)) ? { dtype: "bool" } : {});
  if (counts && counts.dtype !== "bool") m.fail("UNSUPPORTED_DTYPE", `mask has dtype "${counts.dtype}", expected bool`);
  if (counts) checkShape(m.fail, "mask", counts.shape, [rows]);
  if (!isTensor(labels) && !isTensor(mask)) {
    const [values, flags] = [valuesOf(labels), mask && valuesOf(mask)];
    for (let row = 0; row < rows; row++) {
      const label = Number(values[row]);
      if ((label < 0 || label >= classes) && (!flags || flags[row]))
        m.fail("INDEX_OUT_OF_RANGE", `labels[${row}] is ${label}, outside [0, ${classes})`);
    }
  }
  return [
    engine.gather(engine.arange(classes), counts ? engine.where(counts, given, 0) : given),
    counts as Tensor<"bool">,
  ];
}

/**
 * logits [n, classes] and integer labels [n]. A bool `mask` [n] picks the rows that count; `weight` is per class.
 * A masked-out row's label may be anything; another outside [0, classes) is INDEX_OUT_OF_RANGE.
 */
export function crossEntropy(
  engine: Engine,
  logits: Input,
  labels: Input,
  options?: { mask?: Input; weight?: Input },
): Tensor<"float32"> {
  return loss("crossEntropy", engine, (m) => {
    const given = readOptions(m.fail, options, { mask: ARRAY, weight: ARRAY });
    const scores = floats(m, "logits", logits, ["rows", "classes"]);
    const [rows, classes] = scores.shape as [number, number];
    const [checked, mask] = checkedLabels(m, labels, given.mask, [rows, classes]);
    const [label, across] = [checked.reshape([rows, 1]), { axis: 1, keepDims: true, fill: 0 }];
    const counted = (values: Floats): Floats => (mask ? engine.where(mask.reshape([rows, 1]), values, 0) : values);

    // Half of each row's loss, which is finite even if the logits are as far apart as floats can be.
    const half = (x: Floats): WithRule => {
      // What is made here lasts as long as the rule, and so outlives the loss's own scope.
      const [isOwn, counts] = [engine.arange(classes).eq(label), mask?.reshape([rows, 1])];
      const shares = x.softmax();
      const gap = x
        .max(across)
        .mul(0.5)
        .sub(engine.where(isOwn, x, 0).sum({ axis: 1, keepDims: true }).mul(0.5));
      const value = gap.sub(shares.max(across).log().mul(0.5));
      function backward(g: Floats): Floats[] {
        const slopes = shares.sub(isOwn.cast("float32")).mul(g.mul(0.5));
        return [counts ? engine.where(counts, slopes, 0) : slopes];
      }
      return { value, backward };
    };
    const halves = customGrad(engine, half)(scores);

    if (!mask && given.weight === undefined) return mean(halves).mul(2);
    const weights = counted(
      given.weight === undefined
        ? engine.full([rows, 1], 1)
        : engine.gather(floats(m, "weight", given.weight, [classes]), label),
    );
    return rows > 0 ? counted(halves).mul(weights.div(weights.sum())).sum().mul(2) : mean(halves);
  });
}

/** torch's binary_cross_entropy_with_logits. Shapes do not broadcast. */
export function binaryCrossEntropy(engine: Engine, logits: Input, targets: Input): Tensor<"float32">;
export function binaryCrossEntropy(engine: Engine, logits: Input, targets: Input, options?: unknown): Floats {
  return loss("binaryCrossEntropy", engine, (m) => {
    checkNoOptions(m, options);
    const x = floats(m, "logits", logits);
    return mean(
      x
        .maximum(0)
        .sub(x.mul(floats(m, "targets", targets, x.shape)))
        .add(x.abs().neg().softplus()),
    );
  });
}

/** torch's mse_loss. Shapes do not broadcast. */
export function meanSquaredError(engine: Engine, values: Input, targets: Input): Tensor<"float32">;
export function meanSquaredError(engine: Engine, values: Input, targets: Input, options?: unknown): Floats {
  return loss("meanSquaredError", engine, (m) => {
    checkNoOptions(m, options);
    const x = floats(m, "values", values);
    const gaps = x.sub(floats(m, "targets", targets, x.shape));
    return mean(gaps.mul(gaps));
  });
}

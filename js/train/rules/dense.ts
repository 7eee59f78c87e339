// Gradients of matrix products and of layer norm.
import type { Input } from "../../core/index.js";
import type { Floats } from "../../nn/check.js";
import { countOf, type Recorder, sumTo } from "../rule.js";
import { beforeEpilogue, type Epilogue } from "./pointwise.js";

/** As a matrix of the last axis's rows. */
const asRows = (x: Floats): Floats => x.reshape([countOf(x.shape.slice(0, -1)), x.shape.at(-1) as number]);

export function linear(t: Recorder, x: Input, weight: Input, options: Epilogue = {}): void {
  const on = beforeEpilogue(t, options, (plain) => t.engine.linear(x, weight, plain));
  on(x, [weight], (g, weight) => asRows(g).matmul(weight));
  on(weight, [x], (g, x) => asRows(g).matmul(asRows(x), { transposeA: true }));
}

export function matmul(t: Recorder, a: Floats, b: Floats, { transposeA = false, transposeB = false } = {}): void {
  const product = (left: Floats, turnsLeft: boolean, right: Floats, turnsRight: boolean): Floats =>
    left.matmul(right, { transposeA: turnsLeft, transposeB: turnsRight });
  t.on(a, [b], (g, b) =>
    sumTo(transposeA ? product(b, transposeB, g, true) : product(g, false, b, !transposeB), a.shape),
  );
  t.on(b, [a], (g, a) =>
    sumTo(transposeB ? product(g, true, a, transposeA) : product(a, !transposeA, g, false), b.shape),
  );
}

export function layerNorm(t: Recorder, x: Input, options: { weight?: Input; bias?: Input; eps?: number } = {}): void {
  const [{ engine }, { weight, bias, eps = 1e-5 }] = [t, options];
  const across = { axis: -1, keepDims: true, fill: 0 };
  t.on(bias, [], (g) => asRows(g).sum({ axis: 0 }));
  t.on(weight, [x], (g, x) => asRows(g.mul(engine.layerNorm(x, { eps }))).sum({ axis: 0 }));
  t.on(x, [x, weight], (given, x, weight) => {
    const [g, plain] = [weight ? given.mul(weight) : given, engine.layerNorm(x, { eps })];
    const centred = engine.scope(() => g.sub(g.mean(across)).sub(plain.mul(g.mul(plain).mean(across))));
    return centred.mul(
      x
        .var({ ...across, correction: 0 })
        .add(eps)
        .rsqrt(),
    );
  });
}

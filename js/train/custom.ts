// Functions with a gradient rule of the caller's own.
import type { Engine, Input, Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import {
  another,
  type Checker,
  checkEngine,
  checkShape,
  type Floats,
  failing,
  floats,
  hasMethod,
  isTensor,
} from "../nn/check.js";
import { isRecord, show } from "../shared/show.js";
import { checkFunction, stopGradient } from "./grad.js";
import type { Recorder } from "./rule.js";
import { tapesOf } from "./tape.js";

export interface WithRule {
  value: Tensor;
  /**
   * One gradient for each input, of its shape. It may use the inputs, what was made with `value`, and anything that is
   * still alive when the loss returns.
   */
  backward(grad: Tensor<"float32">): Tensor[];
}

/**
 * A function with a rule of the caller's own. It leaves behind only its value. A tensor that `f` uses without taking it
 * as an input gets its ordinary gradient.
 */
export function customGrad<Inputs extends Tensor[]>(
  engine: Engine,
  f: (...inputs: Inputs) => WithRule,
): (...inputs: Inputs) => Tensor<"float32"> {
  const m = { engine, fail: failing("customGrad") };
  checkEngine(m.fail, engine);
  checkFunction(m.fail, "f", f);
  return (...inputs) => {
    for (const tape of tapesOf(engine)) tape.callsBack = true;
    return withRule(m, f, inputs);
  };
}

/** Calls `f`, and has the tapes follow its rule. That may use only `inputs` and what `f` makes. */
export function withRule<Inputs extends Tensor[]>(
  m: Checker,
  f: (...inputs: Inputs) => WithRule,
  inputs: Inputs,
): Floats {
  const { engine } = m;
  const [[made, value, shapes], held] = insideOf(engine).lifetimes.collect(() => {
    const stopped = inputs.map((input: Input) => stopGradient(engine, input));
    const made = f(...(stopped as Inputs));
    if (!isRecord(made) || !isTensor(made.value) || !hasMethod(made, "backward")) {
      m.fail("BAD_ARGUMENT", `f returned ${show(made)}, expected {value, backward}`);
    }
    const value = floats(m, "value", made.value);
    return [made, engine.broadcastTo(value, value.shape), stopped.map(({ shape }) => shape)] as const;
  });

  function backward(g: Floats): Tensor[] {
    const grads: unknown = made.backward(another(g));
    if (!Array.isArray(grads) || grads.length !== inputs.length || !Array.from(grads).every(isTensor)) {
      return m.fail("BAD_ARGUMENT", `backward returned ${show(grads)}, expected a list of ${inputs.length} Tensors`);
    }
    for (const [i, shape] of shapes.entries()) checkShape(m.fail, `gradient ${i}`, grads[i].shape, shape);
    // These depend on the inputs in a way that no tape has seen, so an outer one must refuse to go back through them.
    const opaque = grads.map((grad) => stopGradient(engine, grad));
    for (const tape of tapesOf(engine)) tape.record("customGrad", [g, ...grads, ...inputs], opaque, null);
    return opaque;
  }
  function rule(t: Recorder): void {
    t.on(value, [], (g) => g);
    const on = t.on.through([], backward);
    for (const [i, input] of inputs.entries()) {
      on(input, [], (grads) => floats(m, `gradient ${i}`, grads[i]));
    }
  }

  // What f made lives on if a tape will call `backward`.
  let isHeld = false;
  try {
    return engine.scope(() => {
      const result = stopGradient(engine, value);
      for (const tape of insideOf(engine).observer ? tapesOf(engine) : []) {
        const isOwner = tape === tapesOf(engine).at(-1);
        isHeld = tape.record("customGrad", [value, ...inputs], result, rule, isOwner ? [...held] : []) && isOwner;
      }
      return result;
    });
  } finally {
    if (!isHeld) for (const handle of held) handle.dispose();
  }
}

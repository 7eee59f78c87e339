// Functions with a gradient rule of the caller's own.
import type { Engine, Input, Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import { checkEngine, checkShape, type Floats, failing, floats, hasMethod, isTensor } from "../nn/check.js";
import { isRecord, show } from "../shared/show.js";
import { checkFunction } from "./grad.js";
import { tapingOf } from "./taping.js";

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
 * as an input gets its ordinary gradient. A second derivative is that of the ops which `backward` calls.
 */
export function customGrad<Inputs extends Tensor[]>(
  engine: Engine,
  f: (...inputs: Inputs) => WithRule,
): (...inputs: Inputs) => Tensor<"float32"> {
  const m = { engine, fail: failing("customGrad") };
  checkEngine(m.fail, engine);
  checkFunction(m.fail, "f", f);
  const inside = insideOf(engine);
  const link = (input: Input): Tensor => inside.call("linked", isTensor(input) ? input : engine.tensor(input));

  function checkedGrads(grads: unknown, inputs: Tensor[]): Tensor[] {
    if (!Array.isArray(grads) || grads.length !== inputs.length || !Array.from(grads).every(isTensor)) {
      return m.fail("BAD_ARGUMENT", `backward returned ${show(grads)}, expected a list of ${inputs.length} Tensors`);
    }
    return inputs.map(({ shape, dtype }, i) => {
      checkShape(m.fail, `gradient ${i}`, grads[i].shape, shape);
      return dtype === "float32" ? floats(m, `gradient ${i}`, grads[i]) : grads[i];
    });
  }

  function run(given: Inputs): Floats {
    const [taping, inputs] = [tapingOf(engine), given.map(link)];
    const start = inside.enter("customGrad", (core) => core.tape_length());
    const [made, held] = inside.lifetimes.collect(() => f(...(inputs.map((x) => x.reshape(x.shape)) as Inputs)));
    function rule(g: Floats): Tensor[] | undefined {
      try {
        return engine.scope(() => checkedGrads(made.backward(g), inputs));
      } catch (error) {
        if (taping) taping.thrown = [error];
        return undefined;
      }
    }
    try {
      if (!isRecord(made) || !isTensor(made.value) || !hasMethod(made, "backward")) {
        m.fail("BAD_ARGUMENT", `f returned ${show(made)}, expected {value, backward}`);
      }
      const value = floats(m, "value", made.value);
      return inside.enter("customGrad", (core) => core.with_rule(inside, value, inputs, start, rule));
    } finally {
      for (const handle of held) taping ? taping.held.push(handle) : handle.dispose();
    }
  }
  return (...given) => engine.scope(() => run(given));
}

// Gradients of a function, by its inputs or by the parameters that it uses.
import type { Engine, Input, Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import {
  checkEngine,
  type Fail,
  type Floats,
  failing,
  floats,
  isPlain,
  isTensor,
  list,
  reading,
  unexpected,
} from "../nn/check.js";
import { entriesOf } from "../nn/entries.js";
import type { ParameterStore } from "../nn/index.js";
import { FLAG, readOptions } from "../nn/options.js";
import { show } from "../shared/show.js";
import { differentiate, tapingOf } from "./taping.js";
import { vet } from "./vet.js";

export interface Gradients<K extends string = string> {
  /** What the function returned. */
  value: Tensor<"float32">;
  grads: Record<K, Tensor<"float32">>;
}

export function checkFunction(fail: Fail, name: string, f: unknown): void {
  if (typeof f !== "function") unexpected(fail, name, f, "a function");
}

/** A step would change values that the running loss has used already, and be undone if that loss then fails. */
export function checkOutsideLoss(fail: Fail, engine: Engine): void {
  if (tapingOf(engine))
    fail("BAD_ARGUMENT", "a step cannot be taken inside a loss; take it once the loss has returned");
}

/**
 * Runs `f` once, and gives its result and the gradient of that with respect to each input. `f` uses the engine's
 * ordinary ops, methods and layers, scopes and `dispose` included, and returns a float32 tensor of one element.
 * The call is synchronous, reads nothing back, and leaves behind only what it returns, each a new handle.
 * A `grad` inside `f` gives second derivatives. An op that has no gradient is BAD_ARGUMENT if the result depends on an
 * input through it.
 */
export function grad<K extends string>(
  engine: Engine,
  f: (inputs: Record<K, Tensor<"float32">>) => Tensor,
  inputs: Record<K, Input>,
): Gradients<K> {
  const fail = failing("grad");
  checkEngine(fail, engine);
  checkFunction(fail, "f", f);
  if (!isPlain(inputs) || isTensor(inputs)) unexpected(fail, "inputs", inputs, "an object of named inputs");
  return engine.scope(() => {
    const m = { engine, fail };
    const entries = reading(fail, () => Object.entries<Input>(inputs));
    const named = entries.map(
      ([name, input]) => [name, insideOf(engine).call("linked", floats(m, `inputs.${name}`, input))] as const,
    );
    // `f` gets handles of its own, which it may dispose.
    const given = Object.fromEntries(named.map(([name, x]) => [name, x.reshape(x.shape)])) as Record<K, Floats>;
    const { originals } = insideOf(engine);
    for (const [name, input] of entries) {
      if (isTensor(input)) originals.set(given[name as K], originals.get(input) ?? input);
    }
    const { value, grads } = differentiate(
      m,
      () => f(given),
      () => named.map(([, x]) => x),
    );
    const found = named.map(([name, { shape }], i) => [name, grads[i] ?? engine.full(shape, 0)]);
    return { value, grads: Object.fromEntries(found) };
  });
}

/**
 * Gives `finish` the gradients, and the old values of the entries that the loss has replaced, such as running means. If
 * either function throws, the store is put back as it was. `name` starts the error messages.
 */
export function withGradients<T>(
  name: string,
  parameters: ParameterStore,
  loss: () => Tensor,
  training: boolean,
  finish: (found: Gradients, replaced: Map<string, Tensor>) => T,
): T {
  const fail = failing(name);
  const entries = entriesOf(fail, parameters);
  checkFunction(fail, "loss", loss);
  const { engine } = parameters;
  function body(): Gradients {
    let names: string[] = [];
    // The loss may add parameters, so they are listed after it.
    function sources(): Floats[] {
      names = parameters.names({ trainable: true });
      return names.map((name) => parameters.get(name));
    }
    const { value, outdated, grads: all } = differentiate({ engine, fail }, loss, sources);
    // An old value beside the present one is a constant. By itself it is a handle that the caller has failed to renew.
    if (outdated !== undefined)
      fail(
        "BAD_ARGUMENT",
        `the loss uses only an old value of ${show(names[outdated])}; get it inside the loss, or use stopGradient`,
      );
    const grads = names.flatMap((name, i) => (all[i] ? [[name, all[i]] as const] : []));
    const unknown = grads.map(([name]) => name).filter(entries.mayBeBuffer);
    if (unknown.length > 0) {
      const advice = "list those that must not be trained as parameters(engine, {from, buffers}), or give buffers: []";
      fail("BAD_ARGUMENT", `the loss uses ${list(unknown)}, which a checkpoint does not tell from buffers; ${advice}`);
    }
    if (grads.length === 0)
      fail(
        "BAD_ARGUMENT",
        "the loss depends on no trainable parameter of this store; build its layers on the store, not on the weights",
      );
    return { value, grads: Object.fromEntries(grads) };
  }
  const wasTraining = parameters.training;
  parameters.training = training;
  try {
    return entries.transaction(() => engine.scope(() => finish(...entries.replacedBy(() => engine.scope(body)))));
  } finally {
    parameters.training = wasTraining;
  }
}

/**
 * As `grad`, with respect to the trainable parameters that `loss` uses, through layers or through handles from `get`.
 * The store's `training` is on while `loss` runs, as in `minimize`, unless the option is false.
 * A loss that depends on no trainable parameter is BAD_ARGUMENT. A batch that `step` would refuse, since it meets a bad
 * index or is not finite, leaves the running statistics as they were.
 */
export function gradients(parameters: ParameterStore, loss: () => Tensor, options?: { training?: boolean }): Gradients {
  const { training = true } = readOptions(failing("gradients"), options, { training: FLAG });
  return withGradients("gradients", parameters, loss, training, (found, replaced) => {
    if (replaced.size > 0) vet(parameters, [found.value, ...Object.values(found.grads)], replaced, false);
    return found;
  });
}

/** The same values, through which no gradient passes. */
export function stopGradient<T extends Input>(engine: Engine, x: T): T extends Tensor ? T : Tensor {
  checkEngine(failing("stopGradient"), engine);
  // Unlike a method, `broadcastTo` refuses another engine's tensor.
  return engine.scope(() => (isTensor(x) ? engine.broadcastTo(x, x.shape).detach() : engine.tensor(x))) as never;
}

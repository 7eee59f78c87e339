// Gradients of a function, by its inputs or by the parameters that it uses.
import type { Engine, Input, Tensor } from "../core/index.js";
import { observed } from "../core/inside.js";
import {
  another,
  checkEngine,
  type Fail,
  type Floats,
  failing,
  floats,
  isPlain,
  isTensor,
  reading,
  unexpected,
} from "../nn/check.js";
import { type LiveEntries, liveEntriesOf } from "../nn/entries.js";
import type { ParameterStore } from "../nn/index.js";
import { FLAG, readOptions } from "../nn/options.js";
import { show } from "../shared/show.js";
import { countOf } from "./rule.js";
import { type Node, Tape } from "./tape.js";

export interface Gradients<K extends string = string> {
  /** What the function returned. */
  value: Tensor<"float32">;
  grads: Record<K, Tensor<"float32">>;
}

export function checkFunction(fail: Fail, name: string, f: unknown): void {
  if (typeof f !== "function") unexpected(fail, name, f, "a function");
}

export const entriesOf = (fail: Fail, parameters: ParameterStore): LiveEntries =>
  reading(fail, () => liveEntriesOf(parameters)) ??
  unexpected(fail, "parameters", parameters, "what parameters() returns");

/** How many functions that are being differentiated are running now, one inside another. */
let openLosses = 0;

/** A step would change values that the running loss has used already, and be undone if that loss then fails. */
export function checkOutsideLoss(fail: Fail): void {
  if (openLosses > 0) fail("BAD_ARGUMENT", "a step cannot be taken inside a loss; take it once the loss has returned");
}

function runLoss(f: () => unknown): unknown {
  openLosses++;
  try {
    return f();
  } finally {
    openLosses--;
  }
}

/** Runs `f` and the backward pass, and gives a handle on f's result. Nothing else that `f` made outlives it. */
function differentiate(engine: Engine, fail: Fail, tape: Tape, f: () => unknown): Floats {
  const value = engine.scope(() => {
    const result = runLoss(f);
    if (result instanceof Promise) {
      // Its tensors are about to go, so it will most likely reject, and the error below has said why.
      result.catch(() => {});
      fail("BAD_ARGUMENT", "the function returned a promise, but must be synchronous");
    }
    if (!isTensor(result)) return fail("BAD_ARGUMENT", `the function returned ${show(result)}, expected a Tensor`);
    const checked = floats({ engine, fail }, "the result", result);
    if (countOf(checked.shape) !== 1)
      fail("SHAPE_MISMATCH", `the result has shape ${show(checked.shape)}, expected one element`);
    // Unlike a reshape, this refuses another engine's tensor.
    const own = engine.broadcastTo(checked, checked.shape);
    if (tape.callsBack) tape.backward(own);
    return own;
  });
  // Otherwise what `f` made has gone by now, which lowers the peak of memory.
  if (!tape.callsBack) tape.backward(value);
  return value;
}

/**
 * Runs `f` once, and gives its result and the gradient of that with respect to each input. `f` uses the engine's
 * ordinary ops, methods and layers, scopes and `dispose` included, and returns a float32 tensor of one element.
 * The call is synchronous, reads nothing back, and leaves behind only what it returns, each a new handle.
 * An op that has no gradient is BAD_ARGUMENT if the result depends on an input through it.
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
  const tape = new Tape(engine, "grad");
  return tape.run(() => {
    const followed = reading(fail, () => Object.entries(inputs)).map(([name, input]) => {
      const given = floats({ engine, fail }, `inputs.${name}`, input);
      const tensor = engine.broadcastTo(given, given.shape);
      return [name, tensor, tape.follow(tensor)] as const;
    });
    const value = differentiate(engine, fail, tape, () => f(Object.fromEntries(followed) as Record<K, Floats>));
    const grads = followed.map(([name, , node]) => [name, node.grad ? another(node.grad) : engine.full(node.shape, 0)]);
    return { value, grads: Object.fromEntries(grads) };
  });
}

/** As `gradients`. `name` starts its error messages. */
export function gradientsFor(name: string, parameters: ParameterStore, loss: () => Tensor, training = true): Gradients {
  const fail = failing(name);
  const entries = entriesOf(fail, parameters);
  checkFunction(fail, "loss", loss);
  const [{ engine }, used, outdated] = [parameters, new Map<string, Node>(), new Set<string>()];
  const tape = new Tape(engine, name, (handle) => {
    const [key, isPresent] = entries.originOf(handle) ?? [];
    if (key === undefined) return;
    if (isPresent) used.set(key, tape.follow(handle, used.get(key)));
    else outdated.add(key);
  });
  function body(): Gradients {
    const value = differentiate(engine, fail, tape, loss);
    // An old value beside the present one is a constant. By itself it is a handle that the caller has failed to renew.
    const stale = [...outdated].find((key) => !used.has(key));
    if (stale !== undefined)
      fail(
        "BAD_ARGUMENT",
        `the loss uses only an old value of ${show(stale)}; get it inside the loss, or use stopGradient`,
      );
    entries.checkRolesKnown(fail, [...used.keys()]);
    const grads = [...used].flatMap(([key, node]) => (node.grad ? [[key, another(node.grad)]] : []));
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
    return entries.transaction(() => tape.run(body));
  } finally {
    parameters.training = wasTraining;
  }
}

/**
 * As `grad`, with respect to the trainable parameters that `loss` uses, through layers or through handles from `get`.
 * The store's `training` is on while `loss` runs, as in `minimize`, unless the option is false.
 * A loss that depends on no trainable parameter is BAD_ARGUMENT.
 */
export function gradients(parameters: ParameterStore, loss: () => Tensor, options?: { training?: boolean }): Gradients {
  const { training } = readOptions(failing("gradients"), options, { training: FLAG });
  return gradientsFor("gradients", parameters, loss, training);
}

/** The same values, through which no gradient passes. */
export function stopGradient<T extends Input>(engine: Engine, x: T): T extends Tensor ? T : Tensor {
  checkEngine(failing("stopGradient"), engine);
  const make = (): Tensor => (isTensor(x) ? engine.broadcastTo(x, x.shape) : engine.tensor(x));
  return observed(engine, undefined, make) as never;
}

// Optimizers, with torch's defaults and arithmetic.

import type { Engine, Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import { type Floats, failing, floats, isPlain, isTensor, reading, unexpected } from "../nn/check.js";
import { entriesOf } from "../nn/entries.js";
import type { ParameterStore, Weights } from "../nn/index.js";
import { listOf, NOT_NEGATIVE, numberThat, readOptions } from "../nn/options.js";
import { DISPOSE } from "../shared/dispose.js";
import type { Usable } from "../shared/platform.js";
import { show } from "../shared/show.js";
import { checkOutsideLoss, type Gradients, withGradients } from "./grad.js";
import { type Kind, loadState, type State, saveState } from "./state.js";
import { vet } from "./vet.js";

/** It owns its state and outlives any scope. */
export interface Optimizer extends Usable {
  lr: number;
  /**
   * One step, with `training` on while `loss` runs; gives the loss before it. If it throws, nothing has changed.
   * A step that is not finite is ARITHMETIC. On WebGPU that, or a bad index, rejects the read of the loss instead of
   * throwing, and changes nothing either. Until it has been reported once, it also rejects `sync` and reads of the store.
   * A parameter that `loss` does not use is left alone, weight decay included; each counts its own steps.
   */
  minimize(loss: () => Tensor): Tensor<"float32">;
  /** One step from the caller's gradients. A parameter that has none is left alone. */
  step(grads: Record<string, Tensor>): void;
  /**
   * All that a run needs besides the weights: moments, step counts, `lr` and the store's random state. It can go through
   * `writeSafetensors`. A run that is resumed from it and the store's `stateDict()` has the bits of one that never stopped.
   */
  stateDict(): Promise<Weights>;
  /** A state of another kind of optimizer, or of other parameters, is BAD_ARGUMENT, and changes nothing. */
  loadStateDict(state: Weights): void;
  dispose(): void;
}

export interface OptimizerOptions {
  /** 0.001 by default. */
  lr?: number;
  /** torch's `clip_grad_norm_`: before each step, the gradients are scaled down until their joint norm is at most this. */
  clipNorm?: number;
}

export interface SgdOptions extends OptimizerOptions {
  momentum?: number;
  weightDecay?: number;
}

export interface AdamOptions extends OptimizerOptions {
  /** [0.9, 0.999] by default. */
  betas?: readonly [number, number];
  /** 1e-8 by default. */
  eps?: number;
  /** 0 by default, but 0.01 for `adamW`. */
  weightDecay?: number;
}

/** Gives a parameter's next value, and then its next averages. It is given no averages at the first step. */
type Update = (value: Floats, grad: Floats, averages: Floats[]) => [Floats, ...Floats[]];
/** The update for a learning rate, at the step of this number, which counts from 1. */
type Rule = (rate: number, step: Floats) => Update;

const handlesOf = (states: Map<string, State>): Set<Floats> =>
  new Set([...states.values()].flatMap(({ steps, averages }) => [steps, ...averages]));

const SHARED_OPTIONS = { lr: NOT_NEGATIVE, clipNorm: NOT_NEGATIVE, weightDecay: NOT_NEGATIVE };

function clipped(engine: Engine, grads: Floats[], most: number | undefined): Floats[] {
  if (most === undefined) return grads;
  const norm = engine.stack(grads.map((grad) => grad.norm())).norm();
  const scale = engine.elementwise(most, norm.add(1e-6), { op: "div" }).minimum(1);
  return grads.map((grad) => grad.mul(scale));
}

function makeOptimizer(kind: Kind, parameters: ParameterStore, options: OptimizerOptions, rule: Rule): Optimizer {
  const [fail, { lr = 1e-3, clipNorm }] = [failing(kind.name), options];
  const [entries, { engine }] = [entriesOf(fail, parameters), parameters];
  let states: Map<string, State> | undefined = new Map();
  const open = (): Map<string, State> => states ?? fail("DISPOSED", "the optimizer has been disposed");

  function replaceStates(next: Map<string, State> | undefined): void {
    const kept = handlesOf(next ?? new Map());
    for (const handle of kept) engine.keep(handle);
    for (const handle of handlesOf(states ?? new Map())) if (!kept.has(handle)) handle.dispose();
    states = next;
  }

  const checkedRate = (): number =>
    NOT_NEGATIVE[1](optimizer.lr, fail) ?? unexpected(fail, "lr", optimizer.lr, NOT_NEGATIVE[0]);

  function checkedGradients(grads: Record<string, Tensor>): Map<string, Floats> {
    if (!isPlain(grads) || isTensor(grads)) unexpected(fail, "grads", grads, "an object of gradients by name");
    const [trainable, checked] = [new Set(parameters.names({ trainable: true })), new Map<string, Floats>()];
    for (const [name, grad] of reading(fail, () => Object.entries(grads)).filter(([, grad]) => grad != null)) {
      if (!trainable.has(name)) fail("BAD_ARGUMENT", `grads has ${show(name)}, which is no trainable parameter`);
      checked.set(name, floats({ engine, fail }, `grads[${show(name)}]`, grad, entries.describe(name)?.shape));
    }
    return checked;
  }

  /** Takes a step, and gives a handle on `loss` that tells if it has failed. Call it in a scope and a transaction. */
  function move(grads: Record<string, Tensor>, loss: Floats[] = [], replaced = new Map<string, Tensor>()): Floats[] {
    const next = new Map(open());
    const [rate, given] = [checkedRate(), checkedGradients(grads)];
    if (given.size === 0) return loss;
    const { values, witness, pick } = vet(parameters, [...loss, ...given.values()], replaced, true);
    const used = clipped(engine, values.slice(loss.length, loss.length + given.size), clipNorm);

    const updates = new Map<Floats | undefined, [Update, steps: Floats]>();
    function updateAfter(steps: Floats | undefined): [Update, Floats] {
      const step = steps?.add(1) ?? engine.full([], 1);
      return [rule(rate, step), pick(step, steps ?? 0)];
    }
    for (const [i, name] of [...given.keys()].entries()) {
      const { steps: before, averages: old = [] } = next.get(name) ?? {};
      const [update, steps] = updates.get(before) ?? updateAfter(before);
      updates.set(before, [update, steps]);
      const averages = engine.scope(() => {
        const value = parameters.get(name);
        const [moved, ...kept] = update(value, used[i] as Floats, old);
        parameters.set(name, pick(moved, value));
        return kept.map((average, k) => pick(average, old[k] ?? 0));
      });
      next.set(name, { steps, averages });
    }

    // The states change only once every parameter has.
    const [inside, results] = [insideOf(engine), [witness, ...entries.names().map(parameters.get), ...handlesOf(next)]];
    inside.enter("step", (core) => core.compute(inside, results));
    replaceStates(next);
    return loss.map(() => witness);
  }

  function step(grads: Record<string, Tensor>): void {
    checkOutsideLoss(fail, engine);
    engine.scope(() => void entries.transaction(() => move(grads)));
  }

  function minimize(loss: () => Tensor): Floats {
    checkOutsideLoss(fail, engine);
    open();
    const finish = ({ value, grads }: Gradients, replaced: Map<string, Tensor>) => move(grads, [value], replaced);
    return engine.scope(() => withGradients("minimize", parameters, loss, true, finish)[0] as Floats);
  }

  const stateDict = async (): Promise<Weights> => saveState(fail, parameters, kind, checkedRate(), open());

  function loadStateDict(state: Weights): void {
    checkOutsideLoss(fail, engine);
    open();
    engine.scope(() => {
      const loaded = loadState(fail, parameters, kind, state);
      replaceStates(loaded.states);
      entries.random(loaded.random);
      optimizer.lr = loaded.lr;
    });
  }

  const dispose = (): void => replaceStates(undefined);
  const optimizer = { lr, minimize, step, stateDict, loadStateDict, dispose, [DISPOSE]: dispose };
  return optimizer as unknown as Optimizer;
}

const decayed = (grad: Floats, value: Floats, decay: number): Floats => (decay ? grad.add(value.mul(decay)) : grad);

export function sgd(parameters: ParameterStore, options?: SgdOptions): Optimizer {
  const given = readOptions(failing("sgd"), options, { ...SHARED_OPTIONS, momentum: NOT_NEGATIVE });
  const { momentum = 0, weightDecay = 0 } = given;
  const kind = { name: "sgd", averages: momentum ? ["momentum_buffer"] : [] };
  return makeOptimizer(kind, parameters, given, (rate) => (value, grad, [before]) => {
    const g = decayed(grad, value, weightDecay);
    const velocity = before ? before.mul(momentum).add(g) : g;
    return [value.sub(velocity.mul(rate)), ...(momentum ? [velocity] : [])];
  });
}

/** AdamW shrinks the value itself, where Adam adds the decay to the gradient. */
function makeAdam(name: "adam" | "adamW", parameters: ParameterStore, options?: AdamOptions): Optimizer {
  const [fail, shrinks] = [failing(name), name === "adamW"];
  const given = readOptions(fail, options, {
    ...SHARED_OPTIONS,
    betas: [
      "two numbers from 0 to below 1",
      (value) => {
        const betas = listOf(value, (beta) => numberThat(beta, (n) => n >= 0 && n < 1));
        return betas?.length === 2 ? (betas as [number, number]) : undefined;
      },
    ],
    eps: NOT_NEGATIVE,
  });
  const { betas: [beta1, beta2] = [0.9, 0.999], eps = 1e-8, weightDecay = shrinks ? 0.01 : 0 } = given;
  const average = (before: Floats | undefined, now: Floats, beta: number): Floats =>
    before ? before.mul(beta).add(now.mul(1 - beta)) : now.mul(1 - beta);

  /** 1 - beta ** step. `elu` is exp(x) - 1 below 0, and keeps its digits where beta is near 1. */
  const shareOf = (beta: number, step: Floats): Floats =>
    step
      .mul(Math.max(Math.log(beta), -100))
      .elu()
      .neg();

  return makeOptimizer({ name, averages: ["exp_avg", "exp_avg_sq"] }, parameters, given, (rate, step) => {
    const { engine } = parameters;
    // The averages start at 0, which these shares make up for.
    const rootShare = shareOf(beta2, step).sqrt();
    const [floor, scale] = [rootShare.mul(eps), rootShare.mul(rate).div(shareOf(beta1, step))];
    return (value, grad, averages) => {
      const g = shrinks ? grad : engine.scope(() => decayed(grad, value, weightDecay));
      const mean = engine.scope(() => average(averages[0], g, beta1));
      const square = engine.scope(() => average(averages[1], g.mul(g), beta2));
      const move = engine.scope(() => mean.div(square.sqrt().add(floor)).mul(scale));
      return [(shrinks ? value.mul(1 - rate * weightDecay) : value).sub(move), mean, square];
    };
  });
}

export const adam = (parameters: ParameterStore, options?: AdamOptions): Optimizer =>
  makeAdam("adam", parameters, options);
export const adamW = (parameters: ParameterStore, options?: AdamOptions): Optimizer =>
  makeAdam("adamW", parameters, options);

// Optimizers, with torch's defaults and arithmetic.

import type { Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import {
  another,
  type Fail,
  type Floats,
  failing,
  floats,
  isPlain,
  isTensor,
  reading,
  unexpected,
} from "../nn/check.js";
import type { ParameterStore } from "../nn/index.js";
import { listOf, NOT_NEGATIVE, numberThat, readOptions } from "../nn/options.js";
import { DISPOSE } from "../shared/dispose.js";
import type { Usable } from "../shared/platform.js";
import { show } from "../shared/show.js";
import { checkOutsideLoss, entriesOf, gradientsFor } from "./grad.js";

/** It owns its state and outlives any scope. */
export interface Optimizer extends Usable {
  lr: number;
  /**
   * One step, with `training` on while `loss` runs; gives the loss before it. If it throws, nothing has changed.
   * A parameter that `loss` does not use is left alone, weight decay included; each counts its own steps.
   */
  minimize(loss: () => Tensor): Tensor<"float32">;
  /** One step from the caller's gradients, for clipping or freezing. A parameter that has none is left alone. */
  step(grads: Record<string, Tensor>): void;
  dispose(): void;
}

export interface SgdOptions {
  /** 0.001 by default. */
  lr?: number;
  momentum?: number;
  weightDecay?: number;
}

export interface AdamOptions {
  /** 0.001 by default. */
  lr?: number;
  /** [0.9, 0.999] by default. */
  betas?: readonly [number, number];
  /** 1e-8 by default. */
  eps?: number;
  /** 0 by default, but 0.01 for `adamW`. */
  weightDecay?: number;
}

/** What an optimizer remembers of one parameter. */
interface State {
  steps: number;
  averages: Floats[];
}

/** Gives a parameter's next value, and then its next averages. `state` has no averages at the first step. */
type Update = (value: Floats, grad: Floats, state: State, lr: number) => [Floats, ...Floats[]];

function makeOptimizer(fail: Fail, parameters: ParameterStore, lr: number, update: Update): Optimizer {
  const [entries, { engine }] = [entriesOf(fail, parameters), parameters];
  let states: Map<string, State> | undefined = new Map();
  const open = (): Map<string, State> => states ?? fail("DISPOSED", "the optimizer has been disposed");
  const release = (state: State | undefined): void => {
    for (const average of state?.averages ?? []) average.dispose();
  };

  /** `loss` is computed along with the step. */
  function move(grads: Record<string, Tensor>, loss?: Floats): void {
    checkOutsideLoss(fail, engine);
    const [known, trainable] = [open(), new Set(parameters.names({ trainable: true }))];
    const rate = NOT_NEGATIVE[1](optimizer.lr, fail) ?? unexpected(fail, "lr", optimizer.lr, NOT_NEGATIVE[0]);
    if (!isPlain(grads) || isTensor(grads)) unexpected(fail, "grads", grads, "an object of gradients by name");
    const given = reading(fail, () => Object.entries(grads)).filter(([, grad]) => grad != null);
    engine.scope(() => {
      // The states change only once every parameter has.
      const next = entries.transaction(() => {
        const moved = given.map(([name, grad]): [string, State] => {
          if (!trainable.has(name)) fail("BAD_ARGUMENT", `grads has ${show(name)}, which is no trainable parameter`);
          const { steps = 0, averages = [] } = known.get(name) ?? {};
          return engine.scope(() => {
            const value = parameters.get(name);
            const checked = floats({ engine, fail }, `grads[${show(name)}]`, grad, value.shape);
            const [moved, ...kept] = update(value, checked, { steps: steps + 1, averages }, rate);
            parameters.set(name, moved);
            return [name, { steps: steps + 1, averages: kept.map(another) }];
          });
        });
        const values = [...entries.names().map(parameters.get), ...moved.flatMap(([, { averages }]) => averages)];
        const inside = insideOf(engine);
        inside.enter("step", (core) => core.compute(inside, loss ? [loss, ...values] : values));
        return moved;
      });
      for (const [name, state] of next) {
        release(known.get(name));
        for (const average of state.averages) engine.keep(average);
        known.set(name, state);
      }
    });
  }

  function minimize(loss: () => Tensor): Floats {
    checkOutsideLoss(fail, engine);
    open();
    function attempt(): Floats {
      const { value, grads } = gradientsFor("minimize", parameters, loss);
      move(grads, value);
      return value;
    }
    return engine.scope(() => entries.transaction(attempt));
  }

  function dispose(): void {
    for (const state of states?.values() ?? []) release(state);
    states = undefined;
  }

  const optimizer = { lr, minimize, step: (grads: Record<string, Tensor>) => move(grads), dispose, [DISPOSE]: dispose };
  return optimizer as unknown as Optimizer;
}

const decayed = (grad: Floats, value: Floats, decay: number): Floats => (decay ? grad.add(value.mul(decay)) : grad);

export function sgd(parameters: ParameterStore, options?: SgdOptions): Optimizer {
  const fail = failing("sgd");
  const given = readOptions(fail, options, { lr: NOT_NEGATIVE, momentum: NOT_NEGATIVE, weightDecay: NOT_NEGATIVE });
  const { lr = 1e-3, momentum = 0, weightDecay = 0 } = given;
  return makeOptimizer(fail, parameters, lr, (value, grad, { averages: [before] }, rate) => {
    const g = decayed(grad, value, weightDecay);
    const velocity = before ? before.mul(momentum).add(g) : g;
    return [value.sub(velocity.mul(rate)), ...(momentum ? [velocity] : [])];
  });
}

/** AdamW shrinks the value itself, where Adam adds the decay to the gradient. */
function makeAdam(name: "adam" | "adamW", parameters: ParameterStore, options?: AdamOptions): Optimizer {
  const [fail, shrinks] = [failing(name), name === "adamW"];
  const given = readOptions(fail, options, {
    lr: NOT_NEGATIVE,
    betas: [
      "two numbers from 0 to below 1",
      (value) => {
        const betas = listOf(value, (beta) => numberThat(beta, (n) => n >= 0 && n < 1));
        return betas?.length === 2 ? (betas as [number, number]) : undefined;
      },
    ],
    eps: NOT_NEGATIVE,
    weightDecay: NOT_NEGATIVE,
  });
  const { lr = 1e-3, betas: [beta1, beta2] = [0.9, 0.999], eps = 1e-8, weightDecay = shrinks ? 0.01 : 0 } = given;
  const average = (before: Floats | undefined, now: Floats, beta: number): Floats =>
    before ? before.mul(beta).add(now.mul(1 - beta)) : now.mul(1 - beta);

  return makeOptimizer(fail, parameters, lr, (value, grad, { steps, averages }, rate) => {
    const { engine } = parameters;
    const g = shrinks ? grad : engine.scope(() => decayed(grad, value, weightDecay));
    const mean = engine.scope(() => average(averages[0], g, beta1));
    const square = engine.scope(() => average(averages[1], g.mul(g), beta2));
    // The averages start at 0, which these make up for.
    const [meanShare, rootShare] = [1 - beta1 ** steps, Math.sqrt(1 - beta2 ** steps)];
    const move = engine.scope(() => mean.div(square.sqrt().add(eps * rootShare)).mul((rate * rootShare) / meanShare));
    return [(shrinks ? value.mul(1 - rate * weightDecay) : value).sub(move), mean, square];
  });
}

export const adam = (parameters: ParameterStore, options?: AdamOptions): Optimizer =>
  makeAdam("adam", parameters, options);
export const adamW = (parameters: ParameterStore, options?: AdamOptions): Optimizer =>
  makeAdam("adamW", parameters, options);

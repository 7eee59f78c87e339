// Training that stops and goes on, and what steers it: clipping, freezing and dropout.
import { deepEqual, equal, notDeepEqual, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gives, refuses, values } from "./check.mjs";

/** A small model with dropout and running statistics. Its entry "late" is used only from the third step on. */
function start({ engine, nn, train }, kind, options, from) {
  const store = nn.parameters(engine, from ? { from, buffers: [] } : { seed: 5 });
  const model = nn.mlp(engine, store, "net", { channelList: [3, 4, 2], dropout: 0.3 });
  if (!from) store.set("late", [1, 2]);
  const [optimizer, x] = [train[kind](store, options), engine.random([6, 3], { seed: 1 })];
  function steps(first, end) {
    for (let step = first; step < end; step++) {
      const out = () => nn.dropout(store, model.forward(x), { p: 0.2 });
      optimizer.minimize(() => (step < 2 ? out() : out().mul(store.get("late"))).sin().sum());
      optimizer.lr *= 0.9;
    }
  }
  return { store, optimizer, steps };
}

export default {
  async "a run that is resumed from files has the bits of one that never stopped"(context) {
    const throughFile = (weights) => context.nn.readSafetensors(context.nn.writeSafetensors(weights));
    for (const [kind, options] of [
      ["adamW", { clipNorm: 0.5 }],
      ["sgd", { momentum: 0.9 }],
      ["sgd", {}],
    ]) {
      const whole = start(context, kind, { lr: 0.1, ...options });
      whole.steps(0, 3);
      const pending = [whole.store.stateDict(), whole.optimizer.stateDict()];
      whole.steps(3, 5);
      const [weights, state] = (await Promise.all(pending)).map(throughFile);
      const resumed = start(context, kind, options, weights);
      resumed.optimizer.loadStateDict(state);
      resumed.steps(3, 5);
      deepEqual(await resumed.store.stateDict(), await whole.store.stateDict());
      deepEqual(await resumed.optimizer.stateDict(), await whole.optimizer.stateDict());
    }
  },

  // The file has Adam's state after two steps on the sum of w², from w = [1, -2] with an lr of 0.1. The values are torch's.
  async "a state of version 1 still loads"({ engine, nn, train }) {
    const store = nn.parameters(engine);
    store.set("w", [0.8004122, -1.8001665]);
    const optimizer = train.adam(store);
    optimizer.loadStateDict(nn.readSafetensors(readFileSync(new URL("files/adam-1.safetensors", import.meta.url))));
    optimizer.minimize(() => store.get("w").pow(2).sum());
    await gives(store.get("w"), [0.7015863, -1.7006234], 1e-6);
  },

  async "a state that does not fit is refused, and changes nothing"(context) {
    const { store, optimizer, steps } = start(context, "adam", { lr: 0.1 });
    steps(0, 3);
    const good = await optimizer.stateDict();
    const { "exp_avg.late": average, ...short } = good;
    const holding = (key, ...data) => ({
      ...good,
      [key]: { ...good[key], data: good[key].data.map((_, i) => data[i]) },
    });
    const [before, other] = [context.engine.memory().tensors, (kind) => context.train[kind](store).stateDict()];
    for (const [state, words] of [
      [await other("adamW"), /that of adamW, not of adam/],
      [await store.stateDict(), /no version/],
      [holding("adam.version", 2), /version 2/],
      [holding("lr", -1), /damaged "lr"/],
      [holding("shape.late", 3), /"late" of shape \[3\]/],
      [holding("exp_avg.late", 0, NaN), /damaged/],
      [holding("exp_avg_sq.late", 0, -1), /damaged/],
      [short, /no "exp_avg.late"/],
      [{ ...good, "shape.other": average }, /"other", which this store lacks/],
      [{ ...good, other: average }, /would not use/],
      [Object.fromEntries(Object.entries(good).filter(([key]) => !key.endsWith("late"))), /not for "late"/],
      [optimizer.stateDict(), /expected/],
    ]) {
      await refuses(() => optimizer.loadStateDict(state), "BAD_ARGUMENT", words);
    }
    equal(context.engine.memory().tensors, before);
    deepEqual(await optimizer.stateDict(), good);
  },

  async "clipNorm scales all the gradients together, and only down"({ engine, nn, train }) {
    const store = nn.parameters(engine);
    for (const name of ["a", "b"]) store.set(name, [0]);
    const optimizer = train.sgd(store, { lr: 1, clipNorm: 10 });
    for (const [scale, total] of [
      [1, 1],
      [1e25, 3],
      [0, 3],
    ]) {
      optimizer.step({ a: engine.full([1], 3 * scale), b: engine.full([1], 4 * scale) });
      await gives(engine.concat([store.get("a"), store.get("b")]), [-3 * total, -4 * total]);
    }
  },

  async "what is frozen gets no gradient, and a buffer is never thawed"(context) {
    const { store, steps } = start(context, "adamW", { lr: 0.1 });
    const all = store.names({ trainable: true });
    store.set("network", [1], { trainable: false });
    store.setTrainable("net", false);
    store.set("net.lins.1.bias", [1, 1]);
    context.nn.mlp(context.engine, store, "net");
    deepEqual(store.names({ trainable: true }), ["late"]);
    const before = await values(store.get("net.lins.0.weight"));
    steps(2, 3);
    deepEqual(await values(store.get("net.lins.0.weight")), before);
    store.setTrainable("net.", true);
    deepEqual(store.names({ trainable: true }), all);
    for (const args of [
      ["ne", false],
      ["net", 0],
      ["net.norms.0.module.running_mean", true],
    ])
      await refuses(() => store.setTrainable(...args), "BAD_ARGUMENT");
  },

  async "dropout drops only while the store is training"({ engine, nn }) {
    const [store, x] = [nn.parameters(engine), engine.full([2000], 3)];
    const draw = () => values(nn.dropout(store, x, { p: 0.25 }));
    deepEqual(await draw(), await values(x));
    store.training = true;
    const kept = await draw();
    deepEqual(new Set(kept), new Set([0, 4]));
    ok(Math.abs(kept.filter(Boolean).length - 1500) < 80);
    notDeepEqual(await draw(), kept);
    for (const options of [undefined, { p: 2 }]) await refuses(() => nn.dropout(store, x, options), "BAD_ARGUMENT");
  },
};

// A bad training step spoils nothing, and is never passed over in silence.
import assert from "node:assert/strict";
import { gives, refuses, values } from "./check.mjs";

const NOT_FINITE = ["ARITHMETIC", /finite/];
const BAD_INDEX = ["INDEX_OUT_OF_RANGE"];
const ROWS = [
  [1, 2],
  [3, -1],
  [0, 5],
];

/** A model with running statistics, and more parameters than one dispatch can test. */
function model({ engine, nn, train }, kind = "adam") {
  const store = nn.parameters(engine);
  const mlp = nn.mlp(engine, store, "", { channelList: [2, 3, 3, 2] });
  const optimizer = kind === "adam" ? train.adam(store, { lr: 0.1 }) : train.sgd(store, { lr: 0.1, momentum: 0.9 });
  const loss =
    ({ x = ROWS, rows = [0, 1, 2], labels = [0, 1, 1] } = {}) =>
    () =>
      train.crossEntropy(engine, mlp.forward(engine.gather(x, rows)), labels);
  return { store, optimizer, loss };
}

/** An index that the host has not seen. */
const unseen = (engine, entries) => engine.index(entries).add(0);

/** Each is a batch, and the error that it gives. */
const badBatches = (engine) => [
  [{ labels: unseen(engine, [0, 1, 7]) }, BAD_INDEX],
  [{ x: [...ROWS.slice(1), [Number.NaN, 0]] }, NOT_FINITE],
  [{ rows: unseen(engine, [0, 9, 2]) }, BAD_INDEX],
];

/** On wasm the call throws, and that is the one report. On WebGPU `report` is to give it. */
async function reportsOnce(engine, step, report, error) {
  await refuses(engine.backend === "wasm" ? step : async () => report(step()), ...error);
  await engine.sync();
}

function single({ engine, nn, train }) {
  const store = nn.parameters(engine);
  store.set("w", [1, 2]);
  const optimizer = train.sgd(store, { lr: 1 });
  return { store, optimizer, step: (make = (w) => w) => optimizer.minimize(() => make(store.get("w")).sum()) };
}

export default {
  async "a run with bad steps has the bits of one without"(tools) {
    for (const kind of ["adam", "sgd"]) {
      const [clean, spoiled] = [model(tools, kind), model(tools, kind)];
      for (const [batch, error] of badBatches(tools.engine)) {
        await refuses(() => spoiled.optimizer.minimize(spoiled.loss(batch)), ...error);
        for (const { optimizer, loss } of [clean, spoiled]) await values(optimizer.minimize(loss()));
      }
      const state = await spoiled.store.stateDict();
      assert.deepEqual(state, await clean.store.stateDict());
      assert.equal(state["norms.0.module.num_batches_tracked"].data[0], 3n);
      await tools.engine.sync();
    }
  },

  async "so has one whose steps are taken in two halves"(tools) {
    const [clean, spoiled] = [model(tools), model(tools)];
    const step = ({ store, optimizer, loss }, batch) => optimizer.step(tools.train.gradients(store, loss(batch)).grads);
    for (const [batch, error] of badBatches(tools.engine)) {
      await reportsOnce(
        tools.engine,
        () => step(spoiled, batch),
        () => spoiled.store.stateDict(),
        error,
      );
      for (const each of [clean, spoiled]) step(each);
    }
    assert.deepEqual(await spoiled.store.stateDict(), await clean.store.stateDict());
  },

  async "a bad step is reported once, to whoever asks first"(tools) {
    const [{ engine }, { store, step }] = [tools, single(tools)];
    const reports = [
      () => engine.sync(),
      () => store.stateDict(),
      () => store.get("w").mul(2),
      () => step((w) => w.mul(0)),
    ];
    for (const report of reports) {
      // The loss is finite, and a gradient is not.
      await reportsOnce(engine, () => step((w) => w.sub([1, 0]).sqrt()), report, NOT_FINITE);
      await reportsOnce(engine, () => step((w) => w.add([0, Infinity])), report, NOT_FINITE);
      await reportsOnce(engine, () => step((w) => w.gather(unseen(engine, [0, 2]))), report, BAD_INDEX);
      await gives(store.get("w"), [1, 2], 0);
    }
  },

  async "one bad index stops each step that uses it"(tools) {
    const [{ engine }, { store, step }] = [tools, single(tools)];
    const index = unseen(engine, [0, 2]);
    for (const _ of [1, 2]) {
      const bad = () => step((w) => w.gather(index));
      await reportsOnce(engine, bad, () => store.stateDict(), BAD_INDEX);
    }
    await gives(store.get("w"), [1, 2], 0);
  },

  async "a bad index that a step does not use does not stop it"(tools) {
    const [{ engine }, { store, step }] = [tools, single(tools)];
    await refuses(
      () => {
        try {
          return engine.gather([1], unseen(engine, [5]));
        } finally {
          step();
        }
      },
      ...BAD_INDEX,
    );
    await gives(store.get("w"), [0, 1], 0);
  },
};

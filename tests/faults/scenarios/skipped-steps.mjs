// Bad training steps on WebGPU, where the host hears of each only after it has queued many more.
import { equal, holds, onSpareEngine, pause, rejects } from "../expect.mjs";

const on = ["webgpu"];

async function trainer(engine) {
  const [nn, train] = await Promise.all(["nn", "train"].map((name) => import(`/dist/${name}.js`)));
  const store = nn.parameters(engine);
  store.set("w", [0]);
  const optimizer = train.sgd(store, { lr: 1 });
  return { store, step: (make = (w) => w) => optimizer.minimize(() => make(store.get("w")).sum()) };
}

const spoiled = (w) => w.mul(Number.NaN);

export default {
  "each skipped step is reported, and its loss never has a value": onSpareEngine(async (engine) => {
    const [{ store, step }, other] = [await trainer(engine), await trainer(engine)];
    const [first, good, second] = [step(spoiled), step(), step(spoiled)];
    other.step(spoiled);
    await rejects(first.read(), "ARITHMETIC");
    equal(await good.item(), 0);
    await rejects(store.stateDict(), "ARITHMETIC");
    await holds(store.get("w"), () => -1);
    await rejects(other.store.stateDict(), "ARITHMETIC");
    await engine.sync();
    for (const loss of [first, second]) await rejects(loss.read(), "ARITHMETIC");
  }, on),

  "an index that is known to be bad, or was checked long ago, stops a step": onSpareEngine(async (engine) => {
    const { store, step } = await trainer(engine);
    const bad = () => engine.gather([1], engine.index([4]).add(1));
    const known = bad();
    await rejects(engine.sync(), "INDEX_OUT_OF_RANGE");
    await rejects(step((w) => w.mul(known)).read(), "INDEX_OUT_OF_RANGE");

    // No answer from the GPU can come in this loop, which has more submits than the ledger has pages.
    const [unknown, one] = [bad(), engine.tensor([1])];
    for (let submit = 0; submit < 1200; submit++) {
      if (submit % 100 === 0) step((w) => w.mul(unknown)).dispose();
      one.neg().dispose();
      await null;
    }
    step();
    await rejects(store.stateDict(), "INDEX_OUT_OF_RANGE");
    await holds(store.get("w"), () => -1);
    await engine.sync();
  }, on),

  "a step heeds each of many checks": onSpareEngine(async (engine) => {
    const { store, step } = await trainer(engine);
    const picks = (w, bad) => Array.from({ length: 60 }, (_, i) => w.gather(engine.index([0]).add(Number(i === bad))));
    for (const bad of [0, 59]) await rejects(step((w) => engine.concat(picks(w, bad))).read(), "INDEX_OUT_OF_RANGE");
    step((w) => engine.concat(picks(w)));
    await holds(store.get("w"), () => -60);
  }, on),

  "a step that the GPU drops is not taken for a skipped one": onSpareEngine(async (engine, { patch }) => {
    const { store, step } = await trainer(engine);
    let isDropping = false;
    patch(GPUQueue.prototype, "submit", (original, ...args) => (isDropping ? undefined : original(...args)));
    await step().read();
    isDropping = true;
    step(spoiled);
    await pause();
    isDropping = false;
    for (const _ of [1, 2]) await rejects(store.stateDict(), "BACKEND_UNAVAILABLE", /dropped/);
  }, on),
};

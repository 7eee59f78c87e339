// What strew/train promises beyond its numbers: nothing dropped, nothing half done and nothing left behind.
import assert from "node:assert/strict";
import { after, afterEach, beforeEach, test } from "node:test";
import { createEngine } from "strew";
import { basicGnn, embedding, linearLayer, parameters } from "strew/nn";
import { adam, binaryCrossEntropy, crossEntropy, customGrad, grad, gradients, sgd, stopGradient } from "strew/train";
import { assertRefused } from "../nn/refusal.mjs";

const engine = await createEngine({ backend: "wasm", threads: 1 });
after(() => engine.dispose());

let owned;
const own = (value) => {
  owned.push(value);
  return value;
};
beforeEach(() => {
  owned = [];
});
afterEach(() => {
  for (const handle of owned) handle.dispose();
  assert.deepEqual([engine.memory().tensors, engine.memory().bytes], [0, 0]);
});

/** The values of the tensors in an object that `make` gives. */
async function numbers(make) {
  const reads = engine.scope(() => Object.entries(make()).map(([name, tensor]) => [name, tensor.read()]));
  return Object.fromEntries(await Promise.all(reads.map(async ([name, read]) => [name, [...(await read).data]])));
}

function smallModel(seed = 0) {
  const store = own(parameters(engine, { seed }));
  const sizes = { inChannels: 3, hiddenChannels: 4, outChannels: 2, numLayers: 2 };
  const model = own(basicGnn(engine, store, "", { conv: "gat", heads: 2, norm: "batchNorm", dropout: 0.25, ...sizes }));
  const graph = own(engine.graph({ src: [0, 1, 2, 3, 4], dst: [1, 0, 3, 4, 2], numNodes: 5 }));
  const x = own(engine.random([5, 3], { seed: 1 }));
  return {
    store,
    optimizer: own(adam(store, { lr: 0.01 })),
    loss: () => crossEntropy(engine, model.forward(x, graph), [0, 0, 1, 1, 1]),
  };
}

test("memory is flat over 1,000 steps, and the loss falls", async () => {
  const { optimizer, loss } = smallModel();
  const [losses, sizes, peaks] = [[], new Set(), new Set()];
  for (let step = 0; step < 1000; step++) {
    const value = optimizer.minimize(loss);
    losses.push(await value.item());
    value.dispose();
    const { peakBytes, ...held } = engine.memory();
    sizes.add(JSON.stringify(held));
    // The first step also sorts the graph, and has no averages to read.
    if (step > 0) peaks.add(peakBytes);
  }
  assert.deepEqual([sizes.size, peaks.size], [1, 1]);
  const total = (list) => list.reduce((sum, each) => sum + each);
  assert.ok(total(losses.slice(-50)) < total(losses.slice(0, 50)) / 1.5);
});

test("a step that throws changes neither weights, statistics, moments nor dropout", async () => {
  const [clean, spoiled] = [smallModel(), smallModel()];
  for (let step = 0; step < 3; step++) {
    assertRefused(
      () => spoiled.optimizer.minimize(() => spoiled.loss().broadcastTo([2])),
      "SHAPE_MISMATCH",
      /^minimize: /,
    );
    const grads = { "convs.0.bias": [1, 1, 1, 1], "convs.1.bias": [1] };
    assertRefused(() => spoiled.optimizer.step(grads), "SHAPE_MISMATCH", /convs.1.bias/);
    for (const { optimizer, loss } of [clean, spoiled]) optimizer.minimize(loss).dispose();
  }
  const state = await spoiled.store.stateDict();
  assert.deepEqual(state, await clean.store.stateDict());
  assert.equal(state["norms.0.module.num_batches_tracked"].data[0], 3n);
  assert.notDeepEqual(state, await smallModel(1).store.stateDict());
});

test("a layer that is built inside the loss is trained from its first step", () => {
  const store = own(parameters(engine));
  const loss = () => own(linearLayer(engine, store, "late", { inChannels: 1, outChannels: 1 })).forward([[2]]);
  assert.deepEqual(
    engine.scope(() => Object.keys(gradients(store, loss).grads).sort()),
    ["late.bias", "late.weight"],
  );
});

test("an embedding's padding row has no gradient", async () => {
  const store = own(parameters(engine));
  const table = own(embedding(engine, store, "", { numEmbeddings: 3, embeddingDim: 1, paddingIdx: 1 }));
  assert.deepEqual(await numbers(() => gradients(store, () => table.forward([0, 1, 1, 2, 2]).sum()).grads), {
    weight: [1, 0, 2],
  });
});

test("host inputs that change after their op do not change its gradient", async () => {
  function f({ x }) {
    const [scale, index] = [Float32Array.of(2, 3), [1, 1]];
    const y = x.mul(scale).gather(index).sum();
    scale.fill(0);
    index.fill(0);
    return y;
  }
  assert.deepEqual(await numbers(() => grad(engine, f, { x: [1, 1] }).grads), { x: [0, 6] });
});

test("options may be null, inherited or getters", async () => {
  class Options {
    #edge;
    axis = null;
    constructor(edge) {
      this.#edge = edge;
    }
    get edge() {
      return this.#edge;
    }
  }
  const f = ({ x, edge }) =>
    engine.aggregate({ src: [0], dst: [0], numNodes: 1 }, x, new Options(edge)).sum({ axis: null });
  assert.deepEqual(await numbers(() => grad(engine, f, { x: [2], edge: [3] }).grads), { x: [3], edge: [2] });
});

test("a custom rule may use what f made after its scope has ended, and what f captures gets its own gradient", async () => {
  function f({ x, k }) {
    const cube = customGrad(engine, (a) => {
      const square = a.mul(a);
      return { value: square.mul(a).mul(k), backward: (g) => [g.mul(square).mul(100)] };
    });
    return engine.scope(() => cube(x.add(0)));
  }
  assert.deepEqual(await numbers(() => grad(engine, f, { x: [2], k: [5] }).grads), { x: [400], k: [8] });
  const twice = customGrad(engine, (a) => ({ value: a.add(a).add(0), backward: (g) => [g] }));
  assert.deepEqual(await numbers(() => ({ y: twice(engine.tensor([4])) })), { y: [8] });
});

test("a custom rule may use a tensor that the loss has made", async () => {
  function f({ x }) {
    const factor = engine.tensor([3]);
    return customGrad(engine, (a) => ({ value: a.mul(factor), backward: (g) => [g.mul(factor).add(1)] }))(x).sum();
  }
  assert.deepEqual(await numbers(() => grad(engine, f, { x: [2] }).grads), { x: [4] });
});

test("a gradient may be taken inside another, if the outer does not depend on it", async () => {
  const f = ({ x }) => x.mul(stopGradient(engine, grad(engine, ({ z }) => z.mul(z).mul(x), { z: [3] }).grads.z));
  assert.deepEqual(await numbers(() => grad(engine, f, { x: [2] }).grads), { x: [12] });
});

test("the second derivative of a custom rule is that of its backward function", async () => {
  const cube = customGrad(engine, (a) => {
    const square = a.mul(a);
    return { value: square.mul(a), backward: (g) => [g.mul(square).mul(100)] };
  });
  function f({ x }) {
    const { value, grads } = grad(engine, ({ x }) => cube(x), { x });
    return value.add(grads.x);
  }
  assert.deepEqual(await numbers(() => grad(engine, f, { x: [2] }).grads), { x: [400 + 400] });
});

test("what a custom rule throws reaches the caller as it is", () => {
  const thrown = new RangeError("the rule's own");
  const broken = customGrad(engine, (a) => ({ value: a.add(1), backward: () => assert.fail(thrown) }));
  assert.throws(
    () => grad(engine, ({ x }) => broken(x), { x: 1 }),
    (error) => error === thrown,
  );
});

test("a handle got before the loss has a gradient while it is the present value, and is refused alone after", async () => {
  const store = own(parameters(engine));
  store.set("w", [1, 2]);
  const [first, optimizer] = [own(store.get("w")), own(sgd(store, { lr: 0.25 }))];
  const square = () => first.mul(first).minimum(Number.MAX_VALUE).sum();
  own(optimizer.minimize(square));
  assertRefused(() => optimizer.minimize(square), "BAD_ARGUMENT", /old value of "w"/);
  own(optimizer.minimize(() => store.get("w").mul(first).sum()));
  assert.deepEqual(await numbers(() => ({ w: store.get("w") })), { w: [0.25, 0.5] });
});

test("losses are finite for the largest logits, and masked rows may hold anything", async () => {
  const logits = [
    [3e38, -3e38],
    [0, 0],
    [NaN, Infinity],
  ];
  const { value, x } = await numbers(() => {
    const { value, grads } = grad(engine, ({ x }) => crossEntropy(engine, x, [1, 0, 9], { mask: [1, 1, 0] }), {
      x: logits,
    });
    return { value, ...grads };
  });
  assert.deepEqual({ value, x }, { value: [Math.fround(3e38)], x: [0.5, -0.5, -0.25, 0.25, 0, 0] });
  const binary = await numbers(() => ({ value: binaryCrossEntropy(engine, [3e38, 3e38], [0, 0]) }));
  assert.deepEqual(binary, { value: [Math.fround(3e38)] });
});

test("what is refused names its cause", async () => {
  const store = own(parameters(engine, { from: { w: { data: Float32Array.of(1), shape: [1], dtype: "float32" } } }));
  const [optimizer, other] = [own(sgd(store)), own(await createEngine({ backend: "wasm", threads: 1 }))];
  const refusals = [
    [() => grad(engine, async ({ x }) => x, { x: 1 }), "BAD_ARGUMENT", /synchronous/],
    [() => grad(engine, () => other.tensor(1), { x: 1 }), "BAD_ARGUMENT", /another engine/],
    [() => grad(engine, ({ x }) => x, [1]), "BAD_ARGUMENT", /inputs is \[1\]/],
    [() => grad(engine, ({ x }) => x.cast("float64").sqrt().cast("float32"), { x: 1 }), "BAD_ARGUMENT", /float64/],
    [() => gradients({}, () => {}), "BAD_ARGUMENT", /parameters is an object/],
    [() => optimizer.step({ v: [1] }), "BAD_ARGUMENT", /"v", which is no trainable/],
    [() => adam(store, { lr: -1 }), "BAD_ARGUMENT", /lr is -1/],
    [() => adam(store, { betas: [0.9, 1] }), "BAD_ARGUMENT", /betas/],
    [() => sgd(store, { nesterov: true }), "BAD_ARGUMENT", /unknown option "nesterov"/],
    [() => Object.assign(own(sgd(store)), { lr: NaN }).step({}), "BAD_ARGUMENT", /lr is NaN/],
    [() => crossEntropy(engine, [[1, 2]], [0], { mask: new Float32Array(1) }), "UNSUPPORTED_DTYPE", /mask/],
    [() => binaryCrossEntropy(engine, [1], [0], { mask: [true] }), "BAD_ARGUMENT", /takes no options/],
    [() => crossEntropy(engine, [[1, 2]], [0], { weight: [1] }), "SHAPE_MISMATCH", /weight/],
  ];
  for (const [call, code, message] of refusals) assertRefused(call, code, message);
  optimizer.dispose();
  assertRefused(() => optimizer.minimize(() => store.get("w")), "DISPOSED", /^sgd: /);
});

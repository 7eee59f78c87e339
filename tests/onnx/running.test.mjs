// What the exported models of the conformance suite do not show.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine } from "strew";
import { loadOnnx } from "strew/onnx";
import { grad } from "strew/train";
import { graph, model, node, port, weight } from "./forge.mjs";

const engine = await createEngine({ backend: "wasm", threads: 1 });
const list = (name, ...values) => weight(name, "int64", [values.length], values);
const numbers = async (tensor) => [...(await tensor.read()).data].map(Number);

/** `addend.scatter_add(0, index, x)`, as torch writes it before opset 16. */
function oldSum(addend, isFixed) {
  const zeros = [node("Shape", ["a"], ["size"]), node("ConstantOfShape", ["size"], ["zeros"])];
  const sum = [node("ScatterElements", ["zeros", "index", "x"], ["s"]), node("Add", ["a", "s"], ["y"])];
  const weights = [
    weight("a", "float32", [3], addend),
    ...(isFixed ? [weight("zeros", "float32", [3], [0, 0, 0])] : []),
  ];
  const inputs = [port("x"), port("index", "int64")];
  return loadOnnx(engine, model(isFixed ? sum : [...zeros, ...sum], { opset: 14, inputs, weights }));
}

test("a sum that the older exporter wrote as a replacing scatter loses no value in silence", async () => {
  const [x, index] = [
    [1, 2, 4],
    [2, 0, 2],
  ];
  for (const isFixed of [false, true]) {
    assert.deepEqual(await numbers((await oldSum([0, 0, 0], isFixed).run({ x, index })).y), [2, 0, 5]);
    const unclear = oldSum([10, 20, 30], isFixed);
    assert.deepEqual(await numbers((await unclear.run({ x, index: [2, 0, 1] })).y), [12, 24, 31]);
    await assert.rejects(unclear.run({ x, index }), { code: "ARITHMETIC", message: /names a place twice/ });
  }
});

test("graphs of many sizes are all remembered, and a second pass over them keeps nothing more", async () => {
  const gcn = loadOnnx(engine, readFileSync(new URL("../conformance/onnx/models/gcn.dynamo.onnx", import.meta.url)));
  const all = Array.from({ length: 140 }, (_, more) => ({
    x: engine.full([2 + more, 8], 1),
    edge_index: engine.graph({ src: [0], dst: [1], numNodes: 2 + more }),
  }));
  for (const feeds of all) (await gcn.run(feeds)).out.dispose();
  const { tensors } = engine.memory();
  for (const feeds of all) gcn.forward(feeds).out.dispose();
  assert.equal(engine.memory().tensors, tensors);
});

const positives = (from, to) => [node("Greater", [from, "zero"], ["mask"]), node("Compress", [from, "mask"], [to])];
const weights = [weight("zero", "float32", [], [0]), weight("yes", "bool", [], [1])];

test("forward knows a size that depends on floats only for the Tensors that run saw", async () => {
  const loaded = loadOnnx(engine, model(positives("x", "y"), { weights }));
  const x = engine.tensor([1, -2, 3]);
  await loaded.run({ x });
  assert.deepEqual(await numbers(loaded.forward({ x }).y), [1, 3]);
  assert.deepEqual(await numbers(grad(engine, (feeds) => loaded.forward(feeds).y.sum(), { x }).grads.x), [1, 0, 1]);
  assert.throws(() => loaded.forward({ x: x.neg() }), { code: "BAD_ARGUMENT", message: /call run/ });
});

test("branches that use the same names each read their own sizes", async () => {
  function choose(from, to) {
    const branch = graph(positives(from, "kept"), { inputs: [], outputs: [port("kept")] });
    return node("If", ["yes"], [to], { then_branch: branch, else_branch: branch });
  }
  const nodes = [node("Neg", ["x"], ["minus"]), choose("x", "y"), choose("minus", "z")];
  const loaded = loadOnnx(engine, model(nodes, { weights, outputs: [port("y"), port("z")] }));
  const { y, z } = await loaded.run({ x: [1, -2, 3] });
  assert.deepEqual([await numbers(y), await numbers(z)], [[1, 3], [2]]);
});

test("a few bytes cannot ask for a loop of millions of steps", async () => {
  const weights = [weight("one", "float32", [1], [1]), weight("k", "float32", [1, 4, 1], [1, 1, 1, 1])];
  const load = (shape, last) =>
    loadOnnx(
      engine,
      model([node("Expand", ["one", "s"], ["a"]), last], { inputs: [], weights: [...weights, list("s", ...shape)] }),
    );
  await assert.rejects(load([2 ** 24, 1, 1], node("LSTM", ["a", "k", "k"], ["y"])).run({}), { code: "TOO_LARGE" });
  const { y } = await load([2 ** 30, 1, 0], node("Concat", ["a", "a"], ["y"], { axis: 2n })).run({});
  assert.deepEqual(y.shape, [2 ** 30, 1, 0]);
});

test("messages on a batch of features make no array with a row for each edge", async () => {
  const nodes = [
    node("Gather", ["x", "src"], ["sent"], { axis: 1n }),
    node("Mul", ["weight", "sent"], ["scaled"]),
    node("Shape", ["scaled"], ["edges"]),
    node("Expand", ["dst", "edges"], ["index"]),
    node("Shape", ["x"], ["nodes"]),
    node("ConstantOfShape", ["nodes"], ["zeros"]),
    node("ScatterElements", ["zeros", "index", "scaled"], ["y"], { axis: 1n, reduction: "add" }),
  ];
  const [inputs, count] = [
    [
      port("x", "float32", [2, 3, 8]),
      port("weight", "float32", ["n", 1]),
      port("src", "int64"),
      port("dst", "int64", ["n", 1]),
    ],
    6000,
  ];
  const loaded = loadOnnx(engine, model(nodes, { inputs }));
  const src = engine.arange(count).mod(3);
  const x = engine.arange(48).cast("float32").reshape([2, 3, 8]);
  const feeds = { x, weight: engine.full([count, 1], 0.5), src, dst: src.add(1).mod(3).reshape([count, 1]) };
  const sender = (at) => at + (at % 24 < 8 ? 16 : -8);
  assert.deepEqual(
    await numbers((await loaded.run(feeds)).y),
    Array.from({ length: 48 }, (_, at) => 1000 * sender(at)),
  );
  const { steps } = engine.explain(() => loaded.forward(feeds));
  assert.ok(steps.length > 0 && steps.every(({ bytes }) => bytes < count * 16), JSON.stringify(steps));
});

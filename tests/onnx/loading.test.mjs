// A model's file is untrusted input.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { afterEach, test } from "node:test";
import { createEngine } from "strew";
import { readCheckpoint, readSafetensors } from "strew/nn";
import { loadOnnx } from "strew/onnx";
import { dice } from "../fusion/programs.mjs";
import { graph, message, model, node, port, storedIn, weight } from "./forge.mjs";

const engine = await createEngine({ backend: "wasm", threads: 1 });
afterEach(() => assert.deepEqual([engine.memory().tensors, engine.memory().bytes], [0, 0]));

const file = (path) => readFileSync(new URL(path, import.meta.url));
const exported = (name) => file(`../conformance/onnx/models/${name}`);
const large = weight("w", "float32", [2, 2], [1, 2, 3, 4]);

function nested(depth) {
  const inner = (left) =>
    graph([left ? choose(left - 1) : node("Neg", ["x"], ["y0"])], { inputs: [], outputs: [port(`y${left}`)] });
  const choose = (left) =>
    node("If", ["c"], [`y${left + 1}`], {
      then_branch: inner(left),
      else_branch: graph([], { inputs: [], outputs: [port("x")] }),
    });
  return model([choose(depth - 1)], { inputs: [port("x"), port("c", "bool", [])], outputs: [port(`y${depth}`)] });
}

const REFUSED = {
  "ops that strew lacks": [() => model([node("Loop", ["x"], ["a"]), node("Det", ["a"], ["y"])]), /lacks: Det, Loop/],
  "an old opset": [() => model([node("Neg", ["x"], ["y"])], { opset: 11 }), /opset 11, but strew runs 13 to 24/],
  "a cycle": [
    () => model([node("Add", ["x", "y"], ["a"], { name: "first" }), node("Neg", ["a"], ["y"])], { weights: [large] }),
    /node "first" \(Add\).*cycle/,
  ],
  "a missing value": [() => model([node("Add", ["x", "b"], ["y"], { name: "sum" })]), /node "sum".*"b" is missing/],
  "a value made twice": [() => model([node("Neg", ["x"], ["y"]), node("Abs", ["x"], ["y"])]), /node 1 \(Abs\).*twice/],
  "an unknown attribute": [() => model([node("Relu", ["x"], ["y"], { alpha: 0.1 })]), /\(Relu\).*not honour.*"alpha"/],
  "an attribute of the wrong type": [
    () => model([node("Softmax", ["x"], ["y"], { axis: "last" })]),
    /\(Softmax\).*axis/,
  ],
  "a value that is not honoured": [
    () => model([node("ScatterND", ["x", "x", "x"], ["y"], { reduction: "median" })]),
    /\(ScatterND\).*"median"/,
  ],
  "a weight that is cut short": [
    () => model([], { weights: [weight("y", "float32", [3], [1, 2])] }),
    /"y" has 8 bytes/,
  ],
  "weights in a file that is not given": [
    () => model([], { weights: [weight("y", "float32", [3], null, ...storedIn("model.onnx.data"))] }),
    /"model.onnx.data".*externalData/,
  ],
  "too many bytes of weights": [() => model([], { weights: [weight("y", "float32", [2 ** 29], [])] }), /limit/],
  "too many nodes": [() => model(Array(100_001).fill(node("Neg", ["x"], ["y"]))), /over 100000 nodes/],
  "too many fields": [() => Buffer.alloc(2 ** 23 + 2, message([1, 9n])), /over 4194304 protobuf fields/],
  "too much nesting": [() => nested(17), /over 16 graphs inside each other/],
  "constants that expand too far": [
    () => model([node("ConstantOfShape", ["s"], ["y"])], { weights: [weight("s", "int64", [2], [2 ** 15, 2 ** 15])] }),
    /ConstantOfShape.*over 134217728 elements/,
  ],
  "a file that is cut short": [() => exported("gcn.dynamo.onnx").subarray(0, 900), /damaged or cut short/],
  "an empty file": [() => new Uint8Array(), /empty|no graph/],
  "a page of HTML": [() => Buffer.from("<!DOCTYPE html><title>404</title>"), /not ONNX.*(HTML|web page)/],
  "a .pt file": [() => file("../files/saved/tied.pt"), /readCheckpoint/],
  "a safetensors file": [() => exported("gcn.dynamo.safetensors"), /readCheckpoint/],
};

for (const [name, [bytes, message]] of Object.entries(REFUSED)) {
  test(`${name}: BAD_FILE, with the cause`, () => {
    assert.throws(() => loadOnnx(engine, bytes()), { code: "BAD_FILE", message });
  });
}

test("an .onnx file given to readCheckpoint names loadOnnx", async () => {
  await assert.rejects(readCheckpoint(exported("gcn.dynamo.onnx")), { code: "BAD_FILE", message: /loadOnnx/ });
});

test("the deepest nesting runs, and so do weights from a second file", async () => {
  const deep = loadOnnx(engine, nested(16));
  const externalData = { "w.data": new Uint8Array(Float32Array.of(1, 2).buffer) };
  const weights = [weight("w", "float32", [2], null, ...storedIn("w.data"))];
  const split = loadOnnx(engine, model([node("Mul", ["x", "w"], ["y"])], { weights }), { externalData });
  const results = [(await deep.run({ x: [3, 4], c: 1 })).y16, (await split.run({ x: [3, 4] })).y];
  const values = await Promise.all(results.map(async (result) => [...(await result.read()).data]));
  assert.deepEqual(values, [
    [-3, -4],
    [3, 8],
  ]);
  for (const handle of [deep, split, ...results]) handle.dispose();
});

test("a damaged file is refused or runs, with strew's own errors and no leak", async () => {
  const index = JSON.parse(exported("index.json"));
  const names = Object.keys(index).filter((name) => !index[name].external);
  const outcomes = { refused: 0, ran: 0 };
  for (let seed = 0; seed < 1500; seed++) {
    const { below, pick } = dice(seed);
    const name = pick(names);
    const bytes = Uint8Array.from(exported(`${name}.onnx`));
    for (let count = 1 + below(3); count > 0; count--) {
      const at = below(bytes.length);
      bytes[at] = pick([below(256), bytes[at] + 1, bytes[at] - 1, 0, 0x7f]);
    }
    const arrays = Object.entries(readSafetensors(exported(`${name}.safetensors`)));
    const feeds = Object.fromEntries(
      arrays.filter(([key]) => key.startsWith("0/in/")).map(([key, value]) => [key.slice(5), value]),
    );
    let loaded;
    try {
      loaded = loadOnnx(engine, bytes);
      for (const output of Object.values(await loaded.run(feeds))) output.dispose();
      outcomes.ran++;
    } catch (error) {
      assert.ok(
        error.name === "StrewError" && (loaded || error.code === "BAD_FILE"),
        `seed ${seed}: ${error.code} ${error.stack}`,
      );
      outcomes.refused++;
    }
    loaded?.dispose();
    assert.equal(engine.memory().tensors, 0, `seed ${seed}`);
  }
  assert.ok(outcomes.refused > 100 && outcomes.ran > 100, JSON.stringify(outcomes));
});

test("flat-index.onnx, which pages fetch, is row * 100000 + column", () => {
  const nodes = [node("Mul", ["row", "nodes"], ["start"]), node("Add", ["start", "column"], ["place"])];
  const [inputs, outputs] = [["row", "column"], ["place"]].map((names) => names.map((name) => port(name, "int64")));
  const bytes = model(nodes, { inputs, outputs, weights: [weight("nodes", "int64", [], [100_000])] });
  assert.deepEqual(file("flat-index.onnx"), Buffer.from(bytes));
});

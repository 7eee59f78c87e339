// Where each input of an exported model gets its numbers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { loadSource } from "./support/source.mjs";

const { matchInputs } = loadSource("onnx/inputs.ts");
const ARCS = { numNodes: 3, src: Int32Array.of(0, 1), dst: Int32Array.of(1, 2), weights: Float32Array.of(4, 5) };
const port = (name, shape, dtype = "float32") => ({ name, dtype, shape });
const floats = (...shape) => ({ dtype: "float32", shape, data: new Float32Array(shape.reduce((a, b) => a * b)) });
const [X, EDGES] = [port("x", ["n", 4]), port("edge_index", [2, "e"], "int64")];

function matched(ports, tensors = {}) {
  const { inputs, unused } = matchInputs(ports, ARCS, 1, tensors, "f");
  return [...inputs.map(({ shape, origin }) => `${shape}: ${origin}`), ...unused];
}

test("sizes that vary count the nodes or the edges", () => {
  const others = [port("adj", ["n", "n"]), port("rev", ["e"], "int64"), port("edge_attr", ["?", "?"])];
  assert.deepEqual(matched([X, EDGES, ...others, port("edge_weight", ["w"]), port("batch", ["b"], "int64")]), [
    "3,4: random, from 0 to 1",
    "2,2: the graph",
    "3,3: random, from 0 to 1",
    "2: random, 0 or 1",
    "2,8: random, from 0 to 1",
    "2: the graph's weights",
    "3: zeros: there is one graph",
  ]);
});

test("a tensor goes by its name, or else by a shape that leaves no doubt", () => {
  const random = "3,4: random, from 0 to 1";
  assert.deepEqual(matched([X], { x: floats(3, 4), z: floats(3, 4) }), ["3,4: x in f", "z [3, 4]"]);
  assert.deepEqual(matched([X], { features: floats(3, 4) }), ["3,4: features in f"]);
  assert.deepEqual(matched([X], { x: floats(9, 4) }), [random, "x [9, 4]"]);
  assert.deepEqual(matched([X], { a: floats(3, 4), b: floats(3, 4) }), [random, "a [3, 4]", "b [3, 4]"]);
  assert.deepEqual(matched([X, port("h", ["n", 4])], { a: floats(3, 4) }), [random, random, "a [3, 4]"]);
});

test("an input too large to make up is refused", () => {
  assert.throws(() => matched([port("x", ["n", 1e9])]), /“x” is \[3, 1000000000\].*at most 50,000,000 numbers/);
});

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { readCheckpoint, readSafetensors, writeSafetensors } from "strew/nn";
import { assertRefused } from "../nn/refusal.mjs";

const ONE = { data: Float32Array.of(1), shape: [1], dtype: "float32" };

/** The state_dict of the model in load_written.py, which also checks these values. */
function stateDict() {
  const shapes = {
    "convs.0.bias": [5],
    "convs.0.lin.weight": [5, 3],
    "convs.1.bias": [2],
    "convs.1.lin.weight": [2, 5],
    "norms.0.module.weight": [5],
    "norms.0.module.bias": [5],
    "norms.0.module.running_mean": [5],
    "norms.0.module.running_var": [5],
  };
  const weights = Object.create(null);
  for (const [position, [name, shape]] of Object.entries(shapes).entries()) {
    const data = new Float32Array(shape.reduce((a, b) => a * b)).map((_, i) => position + i / 8);
    weights[name] = { data, shape, dtype: "float32" };
  }
  weights["norms.0.module.num_batches_tracked"] = { data: BigInt64Array.of(8n), shape: [], dtype: "int64" };
  return weights;
}

test("the file that PyG loads strictly still opens, and is still what is written", async () => {
  const stored = Uint8Array.from(readFileSync(new URL("written.safetensors", import.meta.url)));
  const metadata = { format: "pt", best: "convs.0.bias" };
  assert.deepEqual(await readCheckpoint(stored), { weights: stateDict(), metadata, skipped: [] });
  assert.deepEqual(writeSafetensors(stateDict(), { metadata }), stored);
});

test("metadata whose value is a tensor's name reads back as given, and ties nothing", async () => {
  const weights = { __proto__: null, pt: ONE, "": ONE };
  for (const metadata of [{ best: "pt" }, { note: "" }, { format: "pt" }, { ["__proto__"]: "pt", pt: "größe" }]) {
    const file = writeSafetensors(weights, { metadata });
    assert.deepEqual(await readCheckpoint(file), { weights, metadata, skipped: [] });
    assert.deepEqual(readSafetensors(file), weights);
    assert.equal(Buffer.from(file).includes("strew.no_ties"), !metadata.format);
  }
});

test("a file's own metadata under the name of strew's ties is read as text", async () => {
  const file = Buffer.from(writeSafetensors({ a: ONE }, { metadata: { "strew.tiez": "[1]" } }));
  file.write("s", file.indexOf("tiez") + 3);
  assert.deepEqual((await readCheckpoint(file)).metadata, { "strew.ties": "[1]" });
});

test("names keep their order, and every tensor is aligned", () => {
  const weights = {
    ["__proto__"]: { data: Buffer.from([9, 1, 2, 3, 9]).subarray(1, 4), shape: [3], dtype: "uint8" },
    half: { data: Uint16Array.of(0x3c00), shape: [], dtype: "float16" },
    one: ONE,
    long: { data: new BigInt64Array(new SharedArrayBuffer(8)).fill(-1n), shape: [1], dtype: "int64" },
  };
  const file = Buffer.from(writeSafetensors(weights));
  const length = file.readUInt32LE(0);
  const starts = Object.values(JSON.parse(file.subarray(8, 8 + length))).map((entry) => entry.data_offsets[0]);
  assert.deepEqual([length % 8, starts], [0, [14, 12, 8, 0]]);
  const contents = (each) => Object.entries(each).map(([name, { data }]) => [name, [...data]]);
  assert.deepEqual(contents(readSafetensors(file)), contents(weights));
});

test("a bool is written as 0 or 1, and no weights make a file", () => {
  const mask = { data: Uint8Array.of(0, 1, 200), shape: [3], dtype: "bool" };
  assert.deepEqual([...readSafetensors(writeSafetensors({ mask })).mask.data, ...mask.data], [0, 1, 1, 0, 1, 200]);
  assert.deepEqual(Object.keys(readSafetensors(writeSafetensors({}))), []);
});

const throwing = {
  get a() {
    throw new Error("no");
  },
};

for (const [what, args, code, message] of [
  ["no weights", [], "BAD_ARGUMENT", /weights is undefined/],
  ["a Map", [new Map([["a", ONE]])], "BAD_ARGUMENT", /expected a plain object/],
  ["a promise", [Promise.resolve({ a: ONE })], "BAD_ARGUMENT", /expected a plain object/],
  ["a getter that throws", [throwing], "BAD_ARGUMENT", /^writeSafetensors: no/],
  ["a bare array", [{ a: ONE.data }], "BAD_ARGUMENT", /"a" is an object, expected \{data, shape, dtype\}/],
  ["data of another dtype", [{ a: { ...ONE, dtype: "int32" } }], "BAD_ARGUMENT", /Float32Array, expected Int32Array/],
  ["a shape with a hole", [{ a: { ...ONE, shape: Array(1) } }], "BAD_ARGUMENT", /"a" has shape/],
  ["too little data", [{ a: { ...ONE, shape: [2] } }], "SHAPE_MISMATCH", /4 bytes, but shape \[2\] takes 8/],
  ["complex128", [{ a: { ...ONE, dtype: "complex128" } }], "UNSUPPORTED_DTYPE", /safetensors lacks/],
  ["the header's own name", [{ __metadata__: ONE }], "BAD_ARGUMENT", /reserved/],
  ["half a surrogate pair", [{ "\ud800": ONE }], "BAD_ARGUMENT", /valid string/],
  ["a number as metadata", [{}, { metadata: { epoch: 3 } }], "BAD_ARGUMENT", /"epoch" is 3/],
  ["strew's own metadata", [{}, { metadata: { "strew.no_ties": "" } }], "BAD_ARGUMENT", /reserved/],
  ["an unknown option", [{}, { format: "pt" }], "BAD_ARGUMENT", /unknown option "format"/],
]) {
  test(`refuses ${what}`, () => assertRefused(() => writeSafetensors(...args), code, message));
}

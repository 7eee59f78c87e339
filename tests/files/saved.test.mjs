// Files that real torch wrote: the conformance cases, and those of make_saved.py.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nn from "strew/nn";
import { runCheckpoints } from "../conformance/run-layers.mjs";
import { assertUnread } from "./forge.mjs";

const read = (path) => readFileSync(new URL(path, import.meta.url));
const range = (start, length) => Array.from({ length }, (_, i) => start + i);

test("every conformance checkpoint is read, the deflated one too", async () => {
  const readCase = (file) => read(`../conformance/layers/checkpoints/${file}`);
  const cases = JSON.parse(readCase("expected.json")).map((each) => ({ ...each, mayRefuse: false }));
  assert.ok(cases.length >= 30);
  assert.deepEqual(await runCheckpoints(nn, cases, readCase), { passed: cases.length, failures: [] });
});

const ASSORTED = {
  weights: {
    __proto__: null,
    conjugate: { data: Float64Array.of(1, -2, 3, 4), shape: [2], dtype: "complex128" },
    negated: { data: Float32Array.of(-2, 4), shape: [2], dtype: "float32" },
    windows: { data: Int16Array.of(0, 1, 2, 2, 3, 4), shape: [2, 3], dtype: "int16" },
    wide: { data: Float32Array.of(...range(3, 20), ...range(83, 20)), shape: [2, 20], dtype: "float32" },
    unsigned: { data: Uint16Array.of(1, 4, 2, 5), shape: [2, 2], dtype: "uint16" },
    tagged: { data: Float32Array.of(1, 2), shape: [2], dtype: "float32" },
    "edges.('user', 'rates', 'movie')": { data: BigInt64Array.of(7n), shape: [1], dtype: "int64" },
  },
  metadata: {
    "keys.None": 1,
    "keys.True": 2,
    "keys.-3": 3,
    "keys.0.5": 4,
    "keys.(1,)": 5,
    "keys.('a', (2, False))": 6,
    "keys.\ufeff✓": "\ufeff😀",
    "ints.0": 2 ** 53 - 1,
    "ints.1": -(2 ** 31) - 1,
    "ints.2": "18446744073709551615",
    "ints.3": "-1180591620717411303424",
    "flags.0": true,
    "flags.1": false,
  },
  skipped: ["ids.?", "loop", ...range(0, 8).map((i) => `others.${i}`)],
};

for (const file of ["protocol-1", "protocol-2", "protocol-3", "protocol-5", "zip64", "no-checksums"]) {
  test(`${file}.pt gives its views, keys and numbers`, async () => {
    assert.deepEqual(await nn.readCheckpoint(read(`saved/${file}.pt`)), ASSORTED);
  });
}

test("a lone sparse tensor is passed over", async () => {
  const { weights, skipped } = await nn.readCheckpoint(read("saved/sparse.pt"));
  assert.deepEqual([Object.keys(weights), skipped], [[], [""]]);
});

for (const [file, message, code] of [
  ["saved/protocol-0.pt", /protocol 0/],
  ["saved/model-protocol-1.pt", /whole "torch_geometric[\w.]*GCN".*state_dict/],
  ["saved/batch.pt", /data\.to_dict/],
  ["saved/hetero-data.pt", /HeteroData.*data\.to_dict/],
  ["../conformance/layers/checkpoints/data.pt", /data\.to_dict/],
  ["saved/float8.pt", /"a" has dtype "float8_e4m3fn"/, "UNSUPPORTED_DTYPE"],
]) {
  test(`${file} is refused`, () => assertUnread(read(file), message, code));
}

import assert from "node:assert/strict";
import { test } from "node:test";
import * as strew from "strew";
import checkAll from "./differences.mjs";

const NO_OPS = ["configure", "createEngine", "StrewError"];
/** The calls reach these through a tensor's methods. */
const BY_METHOD = { activate: "gelu", elementwise: "mul", reduce: "sum", unary: "exp" };
const NO_GRADIENT = [
  "argBackward",
  "heteroNodeBackward",
  "heteroEdgeBackward",
  "unique",
  "nonzero",
  "bincount",
  "groupBy",
  "oneHot",
  "searchSorted",
  "farthest",
];

test("every rule agrees with finite differences, on threads and past a block of 65,536", async () => {
  const { ops, ...outcome } = await checkAll({ backend: "wasm", threads: 2 }, 72_001);
  assert.deepEqual(outcome, { failures: [], backend: "wasm", threads: 2, tensors: 0 });
  const untested = Object.keys(strew).filter(
    (name) => ![...ops, ...NO_OPS, ...NO_GRADIENT].includes(BY_METHOD[name] ?? name),
  );
  assert.deepEqual(untested, []);
});

test("every rule's own gradient agrees with finite differences", async () => {
  const { failures, tensors } = await checkAll({ backend: "wasm", threads: 1 }, 640, 2);
  assert.deepEqual({ failures, tensors }, { failures: [], tensors: 0 });
});

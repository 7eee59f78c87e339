// Small programs with their right values, each on wasm and on WebGPU. A file of cases is an object of functions.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import * as strew from "strew";
import * as nn from "strew/nn";
import * as train from "strew/train";
import { create } from "webgpu";
import { softwareDriver } from "../support/dawn.mjs";

const FILES = [
  "answers.mjs",
  "errors.mjs",
  "everyday.mjs",
  "gradients.mjs",
  "neighbors.mjs",
  "resuming.mjs",
  "tables.mjs",
  "layers.mjs",
  "padding.mjs",
  "steps.mjs",
];

Object.assign(process.env, await softwareDriver());
const checkpoint = async (name) =>
  (await nn.readCheckpoint(readFileSync(new URL(`files/${name}`, import.meta.url)))).weights;
const files = await Promise.all(FILES.map((file) => import(`./${file}`)));

// Dawn keeps Node running for as long as its GPU object lives.
let gpu = create([]);
after(() => {
  gpu = undefined;
  setTimeout(() => process.exit(), 500).unref();
});

for (const [name, run] of files.flatMap((file) => Object.entries(file.default))) {
  for (const backend of ["wasm", "webgpu"]) {
    test(`${name}, on ${backend}`, async (context) => {
      const engine = await strew.createEngine({ backend, ...(backend === "wasm" ? { threads: 1 } : { gpu }) });
      context.after(() => engine.dispose());
      assert.equal(engine.backend, backend);
      await run({ engine, strew, nn, train, checkpoint });
    });
  }
}

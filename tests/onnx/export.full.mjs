// examples/export_onnx.py, on real torch and PyG.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine } from "strew";
import { readSafetensors } from "strew/nn";
import { loadOnnx } from "strew/onnx";
import { inRoot } from "../../scripts/lib/paths.mjs";
import { run } from "../../scripts/lib/process.mjs";
import { ensurePyg } from "../../scripts/tools/conda.mjs";
import { scratchFolder } from "../places/project.mjs";

const [python, folder] = [await ensurePyg(), scratchFolder()];
const engine = await createEngine({ backend: "wasm", threads: 1 });
const load = (name) => loadOnnx(engine, readFileSync(join(folder, name)));

test("the example's potential gives PyG's energy, which with its force is the one in the docs", async () => {
  const { stdout } = await run(python, ["examples/export_onnx.py", join(folder, "potential.onnx")], { show: null });
  const [, energy, force] = /energy (\S+), force on atom 0 (.*)/.exec(stdout);
  const feeds = {
    pos: [
      [0, 0, 0],
      [1, 0, 0],
      [0, 2, 0],
    ],
    edge_index: [
      [1, 2, 0, 0],
      [0, 0, 1, 2],
    ],
  };
  assert.equal((await (await load("potential.onnx").run(feeds)).out.sum().item()).toFixed(4), energy);
  const page = readFileSync(inRoot("docs/onnx.md"), "utf8");
  for (const stated of [energy, force]) assert.ok(page.includes(`// → ${stated}`), stated);
});

test("it finds an exporter that works, and keeps no file that gives other numbers", async () => {
  const { stdout } = await run(python, ["tests/onnx/export_others.py", folder], { show: null });
  assert.deepEqual(stdout.match(/^REFUSED.*/gm), ["REFUSED frozen No export gave the model's answers."]);
  assert.ok(!existsSync(join(folder, "frozen.onnx")));
  for (const name of ["gat", "max", "named"]) {
    const { x, edge_index, ...wanted } = readSafetensors(readFileSync(join(folder, `${name}.safetensors`)));
    const outputs = await load(`${name}.onnx`).run({ x, edge_index });
    assert.deepEqual(Object.keys(outputs).sort(), Object.keys(wanted).sort());
    for (const [key, want] of Object.entries(wanted)) {
      const { data } = await outputs[key].read();
      assert.ok(
        want.data.every((value, i) => Math.abs(Number(value - data[i])) < 1e-5),
        `${name}: ${key}`,
      );
    }
  }
});

// The view that runs exported models: the page's own, and one whose answers PyG has recorded.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { readSafetensors, writeSafetensors } from "strew/nn";
import { assertClose, column } from "./page.mjs";

const exported = (name) => readFileSync(new URL(`../../conformance/onnx/models/${name}`, import.meta.url));
const origins = (demo) => demo.page.locator(".origin").allInnerTexts();
const rowOf = (row, name) =>
  Object.keys(row).flatMap((title) => (title.startsWith(`${name}_`) ? Number(row[title]) : []));

async function refused(demo, files, cause) {
  await demo.drop(files);
  await demo.page.getByRole("alert").filter({ hasText: cause }).waitFor();
  await demo.settled();
}

async function pagesOwn(demo) {
  await demo.show("Your model");
  assert.deepEqual(await origins(demo), ["random, from 0 to 1", "the graph"]);
  const colours = (await demo.download())
    .map((row) => rowOf(row, "colour"))
    .map((row) => row.indexOf(Math.max(...row)));
  assert.deepEqual((await demo.page.locator(".node text").allTextContents()).map(Number).sort(), colours.toSorted());
  const ends = readSafetensors(await demo.save("Download the inputs")).edge_index.data;
  const clashes = ends.subarray(0, 40).filter((from, e) => colours[from] === colours[ends[40 + e]]);
  assert.deepEqual([ends.length, ends.constructor, clashes.length], [80, BigInt64Array, 0]);

  const [[kernels, ms, peak], [ops, ...apart]] = [
    await demo.numbers(".costs .fused"),
    await demo.numbers(".costs .unfused"),
  ];
  assert.ok(2 * kernels < ops && [ms, peak, ...apart].every((figure) => figure > 0), await demo.text(".costs"));
  assert.equal(await demo.page.locator(".kernels li").count(), kernels);
  assert.match(await demo.text(".kernels"), /gather\s+mul\s+sigmoid/);
  await demo.select("Output", "clashes");
  assert.deepEqual(Object.keys((await demo.download())[0]), ["node", "clashes"]);
}

export async function ownModel(demo) {
  await pagesOwn(demo);
  const [model, data] = ["sage.dynamo.onnx", "sage.dynamo.onnx.data"];
  const {
    "0/in/x": x,
    "0/in/edge_index": ends,
    "0/out/out": out,
  } = readSafetensors(exported("sage.dynamo.safetensors"));
  const [nodes, edges] = [x.shape[0], ends.shape[1]];
  const edgeIndex = [0, edges].map((from) => Array.from(ends.data.subarray(from, from + edges), Number));
  await demo.open("graph.json", JSON.stringify({ edge_index: edgeIndex, num_nodes: nodes }));

  await refused(demo, { [model]: exported(model) }, /sage.dynamo.onnx.data.*Drop that file too/);
  assert.match(await demo.text(".model-name"), /^colouring/);
  await demo.drop({ [data]: exported(data), "in.safetensors": writeSafetensors({ x, y: ends }) });
  await demo.page.locator(".model-name", { hasText: model }).waitFor();
  await demo.settled();
  assert.deepEqual(await origins(demo), ["x in in.safetensors", "the graph"]);
  assert.match(await demo.text(".inputs"), /Not used from in.safetensors: y \[2, 61\]/);
  const rows = await demo.download();
  assert.deepEqual(column(rows, "node"), [...Array(nodes).keys()]);
  // The values lie around 0, so they are compared on a scale that does not.
  const shifted = (values) => Array.from(values, (value) => value + 10);
  assertClose(shifted(rows.flatMap((row) => rowOf(row, "out"))), shifted(out.data), 1e-5);

  await refused(
    demo,
    { "page.onnx": "<!doctype html><title>Not found</title>" },
    /page.onnx could not be run.*not ONNX/,
  );
  assert.deepEqual([await demo.text(".model-name"), await demo.download()], [model, rows]);
}

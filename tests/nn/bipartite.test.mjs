// Layers on bipartite graphs, and checkpoints whose entries are tied.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { createEngine } from "strew";
import { gatConv, gcnConv, ginConv, readSafetensors, sageConv } from "strew/nn";
import { assertRefused } from "./refusal.mjs";

const engine = await createEngine({ backend: "wasm", threads: 1 });
after(() => engine.dispose());

let seed = 0;
function array(...shape) {
  const length = shape.reduce((a, b) => a * b, 1);
  return { data: Float32Array.from({ length }, () => Math.sin(++seed * seed)), shape, dtype: "float32" };
}
const rowsOf = ({ data, shape: [rows, width] }) =>
  Array.from({ length: rows }, (_, i) => [...data.subarray(i * width, (i + 1) * width)]);
const fromRows = (rows) => ({
  data: Float32Array.from(rows.flat()),
  shape: [rows.length, rows[0].length],
  dtype: "float32",
});
const zeros = (rows, width) => ({ data: new Float32Array(rows * width), shape: [rows, width] });
const beside = (left, right) => fromRows(rowsOf(left).map((row, i) => [...row, ...rowsOf(right)[i]]));

const [src, dst] = [
  [0, 1, 2, 2, 0],
  [0, 0, 0, 1, 1],
];
const gin = { nn: (h) => h };

/**
 * A bipartite graph is the ordinary one that has the sources and then the destinations as its nodes. Layers on ordinary
 * graphs are tested against PyG. Where the two sides differ in width, each gets columns of its own.
 */
async function assertAsOrdinary(paired, ordinary, [sources, destinations], joined) {
  const [numSrc, numDst] = [sources.shape[0], destinations.shape[0]];
  const pair = [engine.tensor(sources), engine.tensor(destinations)];
  const got = await paired.forward(pair, engine.graph({ src, dst, numSrc, numDst })).read();
  const whole = engine.graph({ src, dst: dst.map((node) => numSrc + node), numNodes: numSrc + numDst });
  const want = fromRows(rowsOf(await ordinary.forward(fromRows(joined.flatMap(rowsOf)), whole).read()).slice(numSrc));
  assert.deepEqual(got.shape, want.shape);
  for (const [i, value] of want.data.entries()) assert.ok(Math.abs(got.data[i] - value) < 1e-5, `[${i}]`);
}

for (const numDst of [2, 3]) {
  const sides = [array(3, 4), array(numDst, 2)];
  const apart = [beside(sides[0], zeros(3, 2)), beside(zeros(numDst, 4), sides[1])];

  test(`sageConv takes a pair of 3 and ${numDst} nodes`, () => {
    const [left, bias, right] = [array(3, 4), array(3), array(3, 2)];
    const layer = (l, r) => sageConv(engine, { "lin_l.weight": l, "lin_l.bias": bias, "lin_r.weight": r }, "");
    const ordinary = layer(beside(left, zeros(3, 2)), beside(zeros(3, 4), right));
    return assertAsOrdinary(layer(left, right), ordinary, sides, apart);
  });

  test(`gatConv takes a pair of 3 and ${numDst} nodes`, () => {
    const [left, right] = [array(6, 4), array(6, 2)];
    const shared = { att_src: array(1, 2, 3), att_dst: array(1, 2, 3), bias: array(6) };
    const layer = (entries) => gatConv(engine, { ...shared, ...entries }, "", { addSelfLoops: false });
    const paired = layer({ "lin_src.weight": left, "lin_dst.weight": right });
    return assertAsOrdinary(paired, layer({ "lin.weight": beside(left, right) }), sides, apart);
  });

  test(`ginConv takes a pair of 3 and ${numDst} nodes`, () => {
    const [layer, alike] = [ginConv(engine, { eps: array(1) }, "", gin), [sides[0], array(numDst, 4)]];
    return assertAsOrdinary(layer, layer, alike, alike);
  });
}

const GAT = { att_src: array(1, 1, 2), att_dst: array(1, 1, 2), "lin.weight": array(2, 1) };
const GCN = { "lin.weight": fromRows([[2]]) };
const SAGE = { "lin_l.weight": fromRows([[2]]) };
const equalSides = engine.graph({ src: [0], dst: [0], numSrc: 1, numDst: 1 });

test("a graph is bipartite as it was made, whatever its sizes", () => {
  const ordinary = engine.graph({ src: [0], dst: [0], numNodes: 1 });
  const graphs = [equalSides, equalSides.reverse(), ordinary, ordinary.reverse(), ordinary.withSelfLoops().graph];
  assert.deepEqual(
    graphs.map((graph) => graph.isBipartite),
    [true, true, false, false, false],
  );
});

test("without a pair, a layer that uses the destinations' features refuses equal sides", () => {
  const layers = [
    sageConv(engine, { ...SAGE, "lin_r.weight": array(1, 1) }, ""),
    gatConv(engine, GAT, "", { addSelfLoops: false }),
    ginConv(engine, { eps: array(1) }, "", gin),
    gcnConv(engine, GCN, ""),
    gcnConv(engine, GCN, "", { addSelfLoops: false }),
  ];
  for (const layer of layers)
    assertRefused(() => layer.forward([[1]], equalSides), "BAD_ARGUMENT", /Conv: .*bipartite/);
});

test("a layer that uses only the sources' features takes equal sides", async () => {
  for (const layer of [sageConv(engine, SAGE, ""), gcnConv(engine, GCN, "", { normalize: false })]) {
    assert.deepEqual([...(await layer.forward([[3]], equalSides).read()).data], [6]);
  }
});

test("a pair does not make loops possible, and must fit the graph", () => {
  const [one, two] = [engine.tensor([[1]]), engine.tensor([[1], [2]])];
  assertRefused(() => gatConv(engine, GAT, "").forward([one, one], equalSides), "BAD_ARGUMENT", /addSelfLoops/);
  assertRefused(() => gcnConv(engine, GCN, "").forward([one, one], equalSides), "BAD_ARGUMENT", /takes no pair/);
  assertRefused(() => sageConv(engine, SAGE, "").forward([one, two], equalSides), "SHAPE_MISMATCH", /x\[1\] has shape/);
});

test("a file from save_model gives a tied tensor all its names", () => {
  const weights = readSafetensors(readFileSync(new URL("tied.safetensors", import.meta.url)));
  const names = ["att", "bias", "lin_l.bias", "lin_l.weight", "lin_r.bias", "lin_r.weight"];
  assert.deepEqual(Object.keys(weights).sort(), names);
  assert.deepEqual([weights["lin_r.bias"], weights["lin_r.weight"]], [weights["lin_l.bias"], weights["lin_l.weight"]]);
});

test("gatConv reads the lin_src and lin_dst of PyG 2.0 to 2.4, which are one tensor", async () => {
  const { "lin.weight": weight, ...rest } = GAT;
  const graph = engine.graph({ src, dst, numNodes: 3 });
  const run = (weights) =>
    gatConv(engine, weights, "")
      .forward([[1], [2], [4]], graph)
      .read();
  const expected = await run(GAT);
  for (const twin of [weight, structuredClone(weight)]) {
    assert.deepEqual(await run({ ...rest, "lin_src.weight": weight, "lin_dst.weight": twin }), expected);
  }
  assertRefused(() => run({ ...rest, "lin_src.weight": weight }), "BAD_ARGUMENT", /no entry "lin_dst.weight"/);
});

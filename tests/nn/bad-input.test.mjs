// What the layers refuse. Each refusal names its cause and leaks nothing.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createEngine } from "strew";
import { gatConv, gcnConv, ginConv, sageConv } from "strew/nn";
import { assertRefused } from "./refusal.mjs";

const engine = await createEngine({ backend: "wasm", threads: 1 });
after(() => engine.dispose());

function ones(...shape) {
  return { data: new Float32Array(shape.reduce((a, b) => a * b, 1)).fill(1), shape, dtype: "float32" };
}

const WEIGHTS = {
  "gcn.lin.weight": ones(2, 4),
  "gcn.bias": ones(2),
  "sage.lin_l.weight": ones(2, 4),
  "gat.lin.weight": ones(6, 4),
  "gat.att_src": ones(1, 2, 3),
  "gat.att_dst": ones(1, 2, 3),
  "gat.bias": ones(6),
  "gin.eps": ones(1),
};
const plus = (entries) => ({ ...WEIGHTS, ...entries });
const x = ones(3, 4);
const graph = engine.graph({ src: [0, 1], dst: [1, 2], numNodes: 3 });
const bipartite = engine.graph({ src: [0], dst: [0], numSrc: 3, numDst: 1 });
const gcn = gcnConv(engine, WEIGHTS, "gcn");
const sage = sageConv(engine, WEIGHTS, "sage");
const forgetful = ginConv(engine, WEIGHTS, "gin", { nn() {} });
const integers = { data: new Int32Array(2), shape: [2], dtype: "int32" };

const REFUSALS = {
  BAD_ARGUMENT: [
    ["a wrong prefix", () => gcnConv(engine, WEIGHTS, "conv1"), /"conv1".*would fit: "gcn", "gat"/],
    ["part of a prefix", () => gcnConv(engine, WEIGHTS, "gc"), /no entry has the prefix "gc"/],
    ["another layer's prefix", () => gcnConv(engine, WEIGHTS, "sage"), /no entry "sage.lin.weight", only "sage.lin_l/],
    ["an unused entry", () => gatConv(engine, plus({ "gat.aggr_module.t": ones(1) }), "gat"), /"gat.aggr_module.t"/],
    ["a GAT read as a GCN", () => gcnConv(engine, WEIGHTS, "gat"), /would not use "gat.att_src", "gat.att_dst"/],
    ["an entry that is no array", () => gcnConv(engine, plus({ "gcn.bias": 1 }), "gcn"), /gcn.bias is 1/],
    ["an unknown option", () => gcnConv(engine, WEIGHTS, "gcn", { flow: "x" }), /unknown option "flow"/],
    ["an option of the wrong type", () => gatConv(engine, WEIGHTS, "gat", { concat: 0 }), /concat is 0/],
    ["an unknown aggr", () => sageConv(engine, WEIGHTS, "sage", { aggr: "lstm" }), /aggr is "lstm"/],
    [
      "loops without normalize",
      () => gcnConv(engine, WEIGHTS, "gcn", { normalize: false, addSelfLoops: true }),
      /needs/,
    ],
    ["no nn", () => ginConv(engine, WEIGHTS, "gin"), /nn is required/],
    ["an nn that returns nothing", () => forgetful.forward(x, graph), /nn returned undefined/],
    ["an engine that was not awaited", () => gcnConv(Promise.resolve(), WEIGHTS, "gcn"), /expected an Engine/],
    ["no weights", () => gcnConv(engine, null, "gcn"), /weights is null/],
    ["no prefix", () => gcnConv(engine, WEIGHTS), /prefix is undefined/],
    ["edges in place of a graph", () => gcn.forward(x, { src: [], dst: [], numNodes: 3 }), /engine.graph/],
    ["edge weights that would be ignored", () => sage.forward(x, graph, ones(2)), /argument 3 of forward/],
    ["a wrong concat", () => gatConv(engine, WEIGHTS, "gat", { concat: false }), /concat is false, but .* show true/],
  ],
  SHAPE_MISMATCH: [
    [
      "a wrong bias",
      () => gcnConv(engine, plus({ "gcn.bias": ones(1) }), "gcn"),
      /gcn.bias has shape \[1\], expected \[2\]/,
    ],
    [
      "a wrong root",
      () => sageConv(engine, plus({ "sage.lin_r.weight": ones(4, 2) }), "sage"),
      /\[4, 2\], expected \[2, 2\]/,
    ],
    ["x of the wrong width", () => gcn.forward(ones(3, 5), graph), /x has shape \[3, 5\], expected \[3, 4\]/],
    ["too few edge weights", () => gcn.forward(x, graph, ones(1)), /edgeWeight has shape \[1\], expected \[2\]/],
    ["two sets of nodes", () => sage.forward(x, bipartite), /3 sources and 1 destinations/],
  ],
  UNSUPPORTED_DTYPE: [
    ["an integer weight", () => gcnConv(engine, plus({ "gcn.bias": integers }), "gcn"), /gcn.bias has dtype "int32"/],
    [
      "float64 features",
      () => gcn.forward({ data: new Float64Array(12), shape: [3, 4] }, graph),
      /x has dtype "float64"/,
    ],
  ],
};

for (const [code, refusals] of Object.entries(REFUSALS)) {
  for (const [name, call, message] of refusals) {
    test(`${name} is ${code}`, () => {
      const { tensors } = engine.memory();
      assertRefused(call, code, message);
      assert.equal(engine.memory().tensors, tensors);
    });
  }
}

test("a disposed layer is DISPOSED, and may be disposed again", () => {
  const layer = gatConv(engine, WEIGHTS, "gat");
  layer[Symbol.dispose]();
  layer.dispose();
  assertRefused(() => layer.forward(x, graph), "DISPOSED", /^gatConv: /);
});

test("the prefix of a lone layer is empty, and a null option is absent", async () => {
  const layer = sageConv(engine, { "lin_l.weight": ones(1, 4) }, "", { aggr: null });
  assert.deepEqual([...(await layer.forward(x, graph).read()).data], [0, 4, 4]);
});

// What the conformance cases leave out: the store, older keys, sizes that are found, and padding under a norm.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createEngine } from "strew";
import { gradients } from "strew/train";
import { assertRefused } from "./refusal.mjs";

const nn = await import("strew/nn");
const engine = await createEngine({ backend: "wasm", threads: 1 });
after(() => engine.dispose());

const x = engine.random([5, 4], { seed: 1, distribution: "normal" });
const EDGES = { src: [0, 1, 2, 3, 4, 0], dst: [1, 0, 3, 4, 2, 2], numNodes: 5 };
const graph = engine.graph(EDGES);

async function assertClose(got, want) {
  const [a, b] = await Promise.all([got.read(), want.read()]);
  assert.deepEqual(a.shape, b.shape);
  for (const [i, value] of b.data.entries())
    assert.ok(Math.abs(a.data[i] - value) < 1e-4, `[${i}] is ${a.data[i]}, not ${value}`);
}

/** A new layer, and its entries. */
async function fresh(name, options, prefix = "") {
  const store = nn.parameters(engine);
  const layer = nn[name](engine, store, prefix, options);
  return { store, layer, weights: await store.stateDict() };
}
const renamed = (weights, rename) =>
  Object.fromEntries(Object.entries(weights).map(([name, entry]) => [rename(name), entry]));

test("a store checks what is set, and a layer that fails to build leaves it as it was", async () => {
  const store = nn.parameters(engine, { from: { steps: { data: BigInt64Array.of(7n), shape: [], dtype: "int64" } } });
  store.set("scale", new Float64Array([0.5, 2]));
  assertRefused(() => store.set("scale", [1]), "SHAPE_MISMATCH", /scale has shape \[1\], expected \[2\]/);
  assertRefused(() => store.set("scale", new Int32Array(2)), "UNSUPPORTED_DTYPE", /scale takes floats/);
  assertRefused(() => store.get("__proto__"), "BAD_ARGUMENT", /no entry "__proto__"/);
  const { tensors } = engine.memory();
  const options = {
    conv: "gat",
    inChannels: 2,
    hiddenChannels: 2,
    numLayers: 2,
    norm: "batchNorm",
    normKwargs: { epsilon: 1 },
    fresh: true,
  };
  assertRefused(() => nn.basicGnn(engine, store, "net", options), "BAD_ARGUMENT", /unknown option "epsilon"/);
  assert.deepEqual(
    [store.names(), store.names({ trainable: true }), engine.memory().tensors],
    [["steps", "scale"], ["scale"], tensors],
  );
  assert.deepEqual((await store.stateDict()).scale.data, Float32Array.of(0.5, 2));
  const layer = nn.linearLayer(engine, store, "lin", { inChannels: 4, outChannels: 1, fresh: true });
  store.dispose();
  assertRefused(() => layer.forward(x), "DISPOSED", /store/);
});

test("dropout drops its share while training, differently each time, and keeps the mean", async () => {
  const { store, layer } = await fresh("sequential", { steps: [["dropout", { p: 0.25 }]] });
  const ones = engine.full([100_000], 1);
  store.training = true;
  const [first, second] = [layer.forward(ones), layer.forward(ones)];
  const share = (flags) => flags.cast("float32").mean().item();
  assert.ok(Math.abs((await share(first.eq(0))) - 0.25) < 0.01);
  assert.ok(Math.abs((await share(first.eq(0).and(second.eq(0)))) - 0.0625) < 0.01);
  assert.ok(Math.abs((await first.mean().item()) - 1) < 0.01);
});

for (const norm of ["batchNorm", "layerNorm", "graphNorm"]) {
  test(`padding edges have no part in the statistics of an edge network's ${norm}`, async () => {
    const padded = engine.graph({ ...EDGES, src: [-1, ...EDGES.src, 3], dst: [0, ...EDGES.dst, 9], bounds: "skip" });
    const sides = [];
    for (const edges of [graph, padded]) {
      const { store, layer } = await fresh("mlp", { channelList: [8, 6, 3], norm }, "nn");
      store.training = true;
      const out = nn.edgeConv(engine, store, "", { nn: layer }).forward(x, edges);
      sides.push(
        engine.concat(
          [out, ...store.names().map((name) => store.get(name).cast("float32"))].map((part) => part.reshape([-1])),
        ),
      );
    }
    await assertClose(...sides);
  });
}

test("rgcnConv gives the same when its relations or edges are too many to take at once", async () => {
  const [edgeType, wide] = [[0, 1, 2, 3, 4, 2], engine.random([5, 256], { seed: 1 })];
  const { layer } = await fresh("rgcnConv", { inChannels: 256, outChannels: 2, numRelations: 5, numBlocks: 2 });
  const padded = (list, count) => [...list, ...Array(count).fill(-1)];
  for (const numNodes of [14_000, 30_000]) {
    const [src, dst, types] = [EDGES.src, EDGES.dst, edgeType].map((list) => padded(list, 66_000));
    const large = layer.forward(
      engine.concat([wide, engine.full([numNodes - 5, 256], 0)]),
      engine.graph({ src, dst, numNodes, bounds: "skip" }),
      types,
    );
    await assertClose(large.slice({ end: 5 }), layer.forward(wide, graph, edgeType));
  }
  assertRefused(() => layer.forward(wide, graph, [0, 1, 2, 3, 4, 5]), "INDEX_OUT_OF_RANGE", /is 5/);
});

test("the keys of PyG 2.0's GraphConv and GIN are read", async () => {
  const conv = await fresh("graphConv", { inChannels: 4, outChannels: 3 });
  const older = renamed(conv.weights, (name) => name.replace("lin_rel", "lin_l").replace("lin_root", "lin_r"));
  await assertClose(nn.graphConv(engine, older, "").forward(x, graph), conv.layer.forward(x, graph));

  const gin = await fresh("basicGnn", {
    conv: "gin",
    inChannels: 4,
    hiddenChannels: 3,
    numLayers: 1,
    norm: "batchNorm",
  });
  const steps = renamed(gin.weights, (name) =>
    name.replace("lins.0", "0").replace("norms.0.module", "1").replace("lins.1", "3"),
  );
  await assertClose(nn.basicGnn(engine, steps, "", { conv: "gin" }).forward(x, graph), gin.layer.forward(x, graph));
});

test("what the entries show need not be given", async () => {
  const sizes = { inChannels: 4, hiddenChannels: 6, numLayers: 2, outChannels: 2 };
  for (const shown of [
    { jk: "cat", heads: 2 },
    { heads: 2, bias: false },
    { v2: true, heads: 2, concat: false, norm: "graph_norm" },
  ]) {
    const { layer, weights } = await fresh("basicGnn", { conv: "gat", ...sizes, ...shown });
    await assertClose(nn.basicGnn(engine, weights, "", { conv: "gat" }).forward(x, graph), layer.forward(x, graph));
  }
  const { layer, weights } = await fresh("schNet", { hiddenChannels: 4, numFilters: 3, numGaussians: 9, cutoff: 2.5 });
  const z = [1, 6, 8, 1, 1];
  await assertClose(nn.schNet(engine, weights, "").forward(z, x), layer.forward(z, x));
  assertRefused(() => nn.schNet(engine, weights, "", { cutoff: 10 }), "BAD_ARGUMENT", /cutoff is 10.* show 2.5/);
});

test("what they cannot show, or contradict, is refused", async () => {
  const jumping = await fresh("basicGnn", { conv: "gcn", inChannels: 4, hiddenChannels: 3, numLayers: 2, jk: "max" });
  assertRefused(() => nn.basicGnn(engine, jumping.weights, "", { conv: "gcn" }), "BAD_ARGUMENT", /give jk/);
  const sizes = { inChannels: 4, hiddenChannels: 4, numLayers: 2, heads: 2, bias: false };
  const bare = await fresh("basicGnn", { conv: "gat", ...sizes });
  assertRefused(
    () => nn.basicGnn(engine, bare.weights, "", { conv: "gat" }),
    "BAD_ARGUMENT",
    /do not show outChannels/,
  );
  const { weights } = await fresh("gatv2Conv", { inChannels: 4, outChannels: 3 });
  for (const source of [weights, nn.parameters(engine, { from: weights })]) {
    assertRefused(
      () => nn.gatv2Conv(engine, source, "", { shareWeights: true }),
      "BAD_ARGUMENT",
      /lin_r.weight differs/,
    );
  }
  assertRefused(
    () => nn.layerNormLayer(engine, weights, "norm", { mode: "node" }),
    "BAD_ARGUMENT",
    /no entry has the prefix/,
  );
});

test("every layer that has entries names the prefix that fits", async () => {
  const sizes = { inChannels: 2, outChannels: 2 };
  const relations = [["a", "to", "b"]];
  const layers = {
    ...Object.fromEntries(
      ["linearLayer", "gcnConv", "sageConv", "graphConv", "sgConv", "gatConv", "gatv2Conv"].map((name) => [
        name,
        [sizes],
      ]),
    ),
    embedding: [{ numEmbeddings: 2, embeddingDim: 2 }],
    batchNorm: [{ inChannels: 2 }],
    graphNorm: [{ inChannels: 2 }],
    layerNormLayer: [{ inChannels: 2 }, { mode: "node" }],
    mlp: [{ channelList: [2, 2] }],
    sequential: [{ steps: [["linear", sizes]] }, { steps: ["linear"] }],
    transformerConv: [sizes, { heads: 1 }],
    ginConv: [{}, { nn: (h) => h }],
    nnConv: [sizes, { nn: (h) => h }],
    rgcnConv: [{ ...sizes, numRelations: 2 }],
    basicGnn: [{ inChannels: 2, hiddenChannels: 2, numLayers: 1 }, { conv: "sage" }],
    schNet: [{ hiddenChannels: 2, numFilters: 2, numInteractions: 1 }],
  };
  for (const [name, [shown, required]] of Object.entries(layers)) {
    const { weights } = await fresh(name, { ...required, ...shown }, "_orig_mod.part");
    assertRefused(
      () => nn[name](engine, weights, "part", required),
      "BAD_ARGUMENT",
      new RegExp(`^${name}: .*would fit: "_orig_mod.part"`),
    );
  }
  const { weights } = await fresh("sageConv", sizes, "model.conv.a__to__b");
  const conv = (prefix) => nn.sageConv(engine, weights, prefix);
  for (const prefix of ["conv", ""]) {
    assertRefused(
      () => nn.heteroConv(engine, weights, prefix, { relations, conv }),
      "BAD_ARGUMENT",
      /^heteroConv: .*would fit: "model.conv"/,
    );
  }
});

test("a loaded nnConv with no entries of its own gets none", async () => {
  const store = nn.parameters(engine, {
    from: (await fresh("linearLayer", { inFeatures: 1, outFeatures: 8 }, "nn")).weights,
  });
  nn.nnConv(engine, store, "", { nn: nn.linearLayer(engine, store, "nn"), inChannels: 4, outChannels: 2 });
  assert.deepEqual(store.names(), ["nn.weight", "nn.bias"]);
});

test("schNet knows its cutoff on the store that made it, and asks where 16-bit entries differ from the default", async () => {
  const { store, layer, weights } = await fresh("schNet", {
    hiddenChannels: 4,
    numFilters: 3,
    numGaussians: 9,
    cutoff: 2.5,
  });
  const [z, name] = [[1, 6, 8, 1, 1], "distance_expansion.offset"];
  await assertClose(nn.schNet(engine, store, "").forward(z, x), layer.forward(z, x));
  for (const dtype of ["float16", "bfloat16"]) {
    const halved = { ...weights, [name]: await engine.cast(weights[name], dtype).read() };
    assertRefused(() => nn.schNet(engine, halved, ""), "BAD_ARGUMENT", /cutoff is near 2.5, so give it/);
    await assertClose(nn.schNet(engine, halved, "", { cutoff: 2.5 }).forward(z, x), layer.forward(z, x));
  }
});

test("a 16-bit schNet takes its cutoff again once a store has widened it", async () => {
  const { layer, weights } = await fresh("schNet", { hiddenChannels: 4, numFilters: 3, cutoff: 6 });
  const [z, name] = [[1, 6, 8, 1, 1], "distance_expansion.offset"];
  const from = { ...weights, [name]: await engine.cast(weights[name], "bfloat16").read() };
  const saved = await nn.parameters(engine, { from }).stateDict();
  const energy = (source) => nn.schNet(engine, source, "", { cutoff: 6 }).forward(z, x);
  await assertClose(energy(saved), energy(from));
  assertRefused(() => nn.schNet(engine, saved, "", { cutoff: 6.2 }), "BAD_ARGUMENT", /cutoff is 6.2/);
  layer.dispose();
});

test("the two matrices of an older gatConv are trained as one", async () => {
  const { "lin.weight": weight, ...rest } = (await fresh("gatConv", { inChannels: 4, outChannels: 3 })).weights;
  const older = { ...rest, "lin_src.weight": weight, "lin_dst.weight": structuredClone(weight) };
  const [tied, plain] = [older, { ...rest, "lin.weight": weight }].map((from) => {
    const store = nn.parameters(engine, { from });
    const layer = nn.gatConv(engine, store, "");
    return gradients(store, () => layer.forward(x, graph).pow(2).sum()).grads;
  });
  assert.equal(tied["lin_dst.weight"], undefined);
  await assertClose(tied["lin_src.weight"], plain["lin.weight"]);
});

test("padding does not spoil the gradients of a network that is not finite at 0", async () => {
  const padded = engine.graph({ ...EDGES, src: [-1, ...EDGES.src], dst: [0, ...EDGES.dst], bounds: "skip" });
  const lengths = [1, 2, 3, 4, 5, 6];
  const [got, want] = [
    [padded, [NaN, ...lengths]],
    [graph, lengths],
  ].map((edges) => {
    const store = nn.parameters(engine);
    const lin = nn.linearLayer(engine, store, "nn", { inChannels: 1, outChannels: 8 });
    const conv = nn.nnConv(engine, store, "", { nn: (h) => lin.forward(h.pow(-1)), inChannels: 4, outChannels: 2 });
    return gradients(store, () => conv.forward(x, ...edges).sum()).grads["nn.weight"];
  });
  await assertClose(got, want);
});

test("heteroConv's maximum gives a tie to the first relation", async () => {
  const store = nn.parameters(engine);
  const conv = (prefix) => nn.gcnConv(engine, store, prefix, { inChannels: 4, outChannels: 1, normalize: false });
  const layer = nn.heteroConv(engine, store, "", {
    relations: [
      ["a", "p", "a"],
      ["a", "q", "a"],
    ],
    conv,
    aggr: "max",
  });
  const empty = engine.graph({ src: [], dst: [], numNodes: 5 });
  const { grads } = gradients(store, () => layer.forward({ a: x }, [empty, empty]).a.sum());
  assert.deepEqual(await Promise.all(["p", "q"].map((name) => grads[`convs.<a___${name}___a>.bias`].item())), [5, 0]);
  // PyG would hand a third argument, such as edge weights, to each layer.
  assertRefused(() => layer.forward({ a: x }, [empty, empty], [[], []]), "BAD_ARGUMENT", /forward/);
});

test("a batch of no rows is counted, and leaves the running statistics alone", async () => {
  const { store, layer, weights } = await fresh("batchNorm", { numFeatures: 4 });
  store.training = true;
  layer.forward(engine.full([0, 4], 0));
  const { num_batches_tracked: count, ...rest } = await store.stateDict();
  assert.deepEqual([count.data[0], { ...weights, ...rest }], [1n, weights]);
});

// Layers and training that must not guess: more cases of the kinds in answers.mjs.
import { assert, floats, gives, refuses, values } from "./check.mjs";

const SIZES = { inChannels: 2, outChannels: 1 };
const LINEAR = { "l.weight": floats([1, 2], 1, 2), "l.bias": floats([0]) };

export default {
  async "rgcnConv gives the same along edges as by sums, and costs as its edges do"({ engine, nn, train }) {
    const [nodes, edges] = [6, 60];
    const draw = (limit, seed) => engine.random([edges], { seed }).mul(limit).cast("int32");
    const [src, dst, types] = [draw(nodes, 1), draw(nodes + 1, 2).sub(1), draw(4, 3)];
    for (const more of [{}, { numBlocks: 2, aggr: "sum" }, { numBases: 2 }]) {
      const store = nn.parameters(engine);
      const layer = nn.rgcnConv(engine, store, "", { inChannels: 4, outChannels: 6, numRelations: 5, ...more });
      // Nodes with no edges make the pairs of a node and a relation too many.
      const [few, many] = [nodes, 100].map((numNodes) => {
        const [graph, x] = [
          engine.graph({ src, dst, numNodes, bounds: "skip" }),
          engine.random([numNodes, 4], { seed: 4 }),
        ];
        return train.gradients(store, () => layer.forward(x, graph, types).slice({ end: nodes }).sin().sum());
      });
      await gives(many.value, await values(few.value));
      for (const [name, grad] of Object.entries(few.grads)) await gives(many.grads[name], await values(grad));
    }
    const layer = nn.rgcnConv(engine, nn.parameters(engine), "", { inChannels: 4, outChannels: 4, numRelations: 500 });
    const [graph, x] = [engine.graph({ src, dst: src, numNodes: 2000 }), engine.full([2000, 4], 1)];
    const { steps } = engine.explain(() => layer.forward(x, graph, types));
    assert(Math.max(...steps.map(({ bytes }) => bytes)) <= 2 * 2000 * 4 * 4, "an array is far larger than the result");
  },

  async "paddingIdx copies no table, and its row gets no gradient"({ engine, nn, train }) {
    const store = nn.parameters(engine);
    const layer = nn.embedding(engine, store, "", { numEmbeddings: 5000, embeddingDim: 2, paddingIdx: -4999 });
    const { steps } = engine.explain(() => layer.forward([1, 2, 2]));
    assert(steps.length > 0 && steps.every(({ bytes }) => bytes < 100), "an array is larger than the result");
    const { grads } = train.gradients(store, () => layer.forward(BigInt64Array.of(1n, 2n, 2n)).sum());
    await gives(grads.weight.slice({ end: 3 }), [0, 0, 0, 0, 2, 2]);
  },

  async "an RMSNorm is refused, whatever it is called"({ engine, nn, checkpoint }) {
    const file = await checkpoint("models.pt");
    for (const norm of [undefined, "rms_norm"]) {
      await refuses(() => nn.basicGnn(engine, file, "rms_norm", { conv: "sage", norm }), "BAD_ARGUMENT", /norm/);
    }
  },
  async "a loaded layer norm needs its mode, and a new one has PyG's"({ engine, nn }) {
    const [store, options] = [nn.parameters(engine), { channelList: [2, 3, 1], norm: "layer_norm" }];
    const made = nn.mlp(engine, store, "", options);
    const [file, x] = [await store.stateDict(), floats([1, 2, 5, 3], 2, 2)];
    await refuses(() => nn.mlp(engine, file, ""), "BAD_ARGUMENT", /several norms/);
    await refuses(() => nn.mlp(engine, file, "", options), "BAD_ARGUMENT", /mode/);
    const loaded = nn.mlp(engine, file, "", { ...options, normKwargs: { mode: "graph" } });
    await gives(loaded.forward(x).sub(made.forward(x)), [0, 0]);
  },
  async "a cumulative average goes on from the checkpoint's count"({ engine, nn }) {
    const count = { data: BigInt64Array.of(3n), shape: [], dtype: "int64" };
    const from = { running_mean: floats([2]), running_var: floats([1]), num_batches_tracked: count };
    const store = nn.parameters(engine, { from });
    store.training = true;
    nn.batchNorm(engine, store, "", { momentum: null }).forward([[9], [11]]);
    await gives(engine.concat([store.get("running_mean"), store.get("running_var")]), [4, 1.25]);
  },
  async "schNet scales each molecule's energy"({ engine, nn }) {
    const [store, sizes] = [nn.parameters(engine), { hiddenChannels: 4, numFilters: 4, numInteractions: 1 }];
    const energy = (scale) =>
      nn
        .schNet(engine, store, "", { ...sizes, mean: 1, std: 2, scale })
        .forward([8, 1], floats([0, 0, 0, 1, 0, 0], 2, 3));
    await gives(energy(-3).div(energy()), [-3]);
  },
  async "the keys of PyG 1 are named in each layer whose keys have changed"({ engine, nn }) {
    const layers = { sageConv: "weight", gatConv: "att_l", graphConv: "weight", nnConv: "root", rgcnConv: "basis" };
    for (const [layer, key] of Object.entries(layers)) {
      const options = layer === "nnConv" ? { nn: (h) => h } : {};
      await refuses(() => nn[layer](engine, { [key]: floats([1], 1, 1) }, "", options), "BAD_ARGUMENT", /PyG 1/);
    }
  },

  async "only a layer that makes entries needs fresh"({ engine, nn }) {
    const store = nn.parameters(engine, { from: LINEAR });
    nn.appnp(engine, store, "prop", { K: 1, alpha: 0.5 });
    const inner = nn.linearLayer(engine, store, "l", { fresh: true });
    await gives(inner.forward([[1, 1]]), [3]);
    const relations = [["a", "to", "b"]];
    const layers = [
      (options) => nn.ginConv(engine, store, "gin", { nn: inner, ...options }),
      (options) => nn.batchNorm(engine, store, "norm", { inChannels: 1, affine: false, ...options }),
      (options) => nn.mlp(engine, store, "mlp", { channelList: [1, 1], ...options }),
      (options) =>
        nn.heteroConv(engine, store, "both", {
          relations,
          conv: (at) => nn.sageConv(engine, store, at, SIZES),
          ...options,
        }),
    ];
    for (const make of layers) {
      const before = store.names().length;
      await refuses(make, "BAD_ARGUMENT", /fresh/);
      assert(store.names().length === before, "a refused layer left entries behind");
      make({ fresh: true });
      assert(store.names().length > before, "a fresh layer made no entries");
    }
  },
  async "a listed buffer stays untrained in a layer, and a misspelt one is refused"({ engine, nn, train }) {
    await refuses(() => nn.parameters(engine, { from: LINEAR, buffers: ["l.bais"] }), "BAD_ARGUMENT", /l.bais/);
    const store = nn.parameters(engine, { from: LINEAR, buffers: ["l.bias"] });
    const layer = nn.linearLayer(engine, store, "l");
    train.sgd(store, { lr: 1 }).minimize(() => layer.forward([[1, 1]]).sum());
    await gives(engine.concat([store.get("l.weight").reshape([2]), store.get("l.bias")]), [0, 1, 0]);
  },
  async "an entry that may be a buffer is refused by a handle from outside the loss too"({ engine, nn, train }) {
    const store = nn.parameters(engine, { from: { alpha: floats([1]) } });
    const alpha = store.get("alpha");
    await refuses(() => train.gradients(store, () => alpha.sum()), "BAD_ARGUMENT", /"alpha".*buffers/);
  },
  async "`gradients` takes training: false, and puts the flag back"({ engine, nn, train }) {
    const store = nn.parameters(engine);
    const norm = nn.batchNorm(engine, store, "n", { inChannels: 1, eps: 0 });
    store.training = true;
    await gives(train.gradients(store, () => norm.forward([[10], [30]]).sum(), { training: false }).value, [40]);
    assert(store.training, "training was left off");
  },
  async "a step inside any loss is refused"({ engine, nn, train }) {
    const store = nn.parameters(engine);
    store.set("w", [1]);
    const [optimizer, loss] = [train.sgd(store, { lr: 1 }), () => store.get("w").sum()];
    const calls = [
      () => optimizer.minimize(() => optimizer.minimize(loss)),
      () => train.gradients(store, () => optimizer.step({ w: [1] })),
      () => train.grad(engine, () => optimizer.minimize(loss), { x: 1 }),
    ];
    for (const call of calls) await refuses(call, "BAD_ARGUMENT", /inside a loss/);
    optimizer.minimize(loss);
    await gives(store.get("w"), [0]);
  },
  async "a tie that a layer made is saved, and one that the caller broke is not"({ engine, nn }) {
    const store = nn.parameters(engine);
    nn.gatv2Conv(engine, store, "", { ...SIZES, shareWeights: true });
    const state = await store.stateDict();
    async function reloaded() {
      const { weights: from, metadata } = await nn.readCheckpoint(nn.writeSafetensors(state));
      assert(Object.keys(metadata).length === 0, "the ties show as metadata");
      return nn.parameters(engine, { from }).names({ trainable: true });
    }
    assert(`${await reloaded()}` === `${store.names({ trainable: true })}`, "the ties were lost");
    state["lin_r.weight"].data[0]++;
    assert((await reloaded()).includes("lin_r.weight"), "a changed copy is still tied");
  },
};

// Wrong numbers, and lost work, under default settings.
import { assert, floats, gives, refuses, values } from "./check.mjs";

const noEdges = (engine, numNodes) => engine.graph({ src: [], dst: [], numNodes });

export default {
  "a total of 16-bit values": ({ engine }) => gives(engine.tensor(Int16Array.of(30000, 30000, 1000)).sum(), [61000], 0),
  "bytes added by group": ({ engine }) => gives(engine.scatter(Uint8Array.of(200, 100, 7), [0, 0, 1]), [300, 7], 0),
  "counting with a mask": ({ engine }) => gives(engine.tensor([20, 3, 40, 16]).gt(15).sum(), [3], 0),
  "a mean of integers": ({ engine }) =>
    gives(engine.scatter(Int16Array.of(7, 8, -1, 0), [0, 0, 1, 1], { reduce: "mean" }), [7.5, -0.5]),
  "a mean of int64 needs a dtype": ({ engine }) =>
    refuses(() => engine.tensor(BigInt64Array.of(0n, 1n)).mean(), "BAD_ARGUMENT", /dtype/),
  "a total past int32": ({ engine }) =>
    refuses(() => engine.tensor(Int32Array.of(2e9, 2e9)).sum(), "ARITHMETIC", /int64/),
  "the same total as int64": ({ engine }) =>
    gives(engine.tensor(Int32Array.of(2e9, 2e9)).sum({ dtype: "int64" }), [4e9], 0),
  "an integer divided by 0": ({ engine }) =>
    refuses(() => engine.tensor(Int32Array.of(7, 7)).floorDiv(Int32Array.of(2, 0)), "ARITHMETIC"),
  "the largest of nothing": ({ engine }) =>
    refuses(() => engine.full([2, 0], 1).max({ axis: 1 }), "BAD_ARGUMENT", /fill/),
  "the mean longitude of a long group": ({ engine }) =>
    gives(
      engine.scatter(engine.full([60000], -122.4194), new Int32Array(60000), { reduce: "mean" }),
      [-122.4194],
      2e-5,
    ),
  "a long running sum": ({ engine }) => gives(engine.scan(engine.full([1e7], 0.1)).slice({ start: -1 }), [1e6], 2e-5),

  "a tensor used as a number": ({ engine }) => refuses(() => engine.tensor([5]).sum() > 1, "BAD_ARGUMENT", /item/),
  "an error names the method and the caller's line"({ engine }) {
    function callersOwnFunction() {
      engine.scope(() => engine.tensor([1]).add(Int32Array.of(1)));
    }
    try {
      callersOwnFunction();
    } catch ({ message, stack }) {
      return assert(
        /\badd\b/.test(message) && stack.includes("callersOwnFunction"),
        `${message}; ${stack.split("\n").length} lines of stack`,
      );
    }
    throw new Error("no error");
  },
  "an axis given as in torch": ({ engine }) => refuses(() => engine.tensor([[1]]).sum(1), "BAD_ARGUMENT", /axis/),

  async "a norm that the entries do not tell apart"({ engine, nn, checkpoint }) {
    const file = await checkpoint("models.pt"),
      graph = engine.graph({ edgeIndex: file.edge_index, numNodes: 6 });
    const run = (options) =>
      nn.basicGnn(engine, file, "torch_layer_norm", { conv: "gcn", ...options }).forward(file.x, graph);
    await refuses(run, "BAD_ARGUMENT", /norm/);
    await gives(run({ norm: "layerNorm", normKwargs: { mode: "node" } }), [...file["out.torch_layer_norm"].data], 1e-4);
  },
  async "GIN with a module for its norm"({ engine, nn, checkpoint }) {
    const file = await checkpoint("models.pt"),
      graph = engine.graph({ edgeIndex: file.edge_index, numNodes: 6 });
    await gives(
      nn.basicGnn(engine, file, "gin", { conv: "gin" }).forward(file.x, graph),
      [...file["out.gin"].data],
      1e-4,
    );
  },
  async "batch norm with no bias"({ engine, nn, checkpoint }) {
    const file = await checkpoint("models.pt");
    await gives(nn.batchNorm(engine, file, "no_bias").forward(file.x), [...file["out.no_bias"].data], 1e-4);
  },
  async "batch norm with a cumulative average"({ engine, nn }) {
    const store = nn.parameters(engine),
      norm = nn.batchNorm(engine, store, "n", { inChannels: 1, momentum: null });
    store.training = true;
    for (const batch of [
      [[1], [3]],
      [[5], [7]],
    ])
      norm.forward(batch);
    await gives(store.get("n.running_mean"), [4]);
  },
  async "a layer that was never initialised"({ engine, nn, checkpoint }) {
    const file = await checkpoint("models.pt");
    await refuses(() => nn.sageConv(engine, file, "lazy"), "BAD_ARGUMENT", /initiali[sz]ed/);
  },
  "the keys of PyG 1": ({ engine, nn }) =>
    refuses(
      () =>
        nn.gcnConv(
          engine,
          { "m.conv1.weight": floats([1, 2], 2, 1), "m.conv1.bias": floats([0]), "m.lin.weight": floats([1], 1, 1) },
          "m.conv1",
        ),
      "BAD_ARGUMENT",
      /PyG 1/,
    ),

  async "a prefix that misses the checkpoint"({ engine, nn }) {
    const store = nn.parameters(engine, {
      from: { "gnn.conv1.lin.weight": floats([1, 2], 1, 2), "gnn.conv1.bias": floats([0]) },
    });
    const sizes = { inChannels: 2, outChannels: 1 };
    for (const prefix of ["conv1", "gnn.conv_1"])
      await refuses(() => nn.gcnConv(engine, store, prefix, sizes), "BAD_ARGUMENT", /fresh/);
    await values(nn.gcnConv(engine, store, "head", { ...sizes, fresh: true }).forward([[1, 1]], noEdges(engine, 1)));
  },
  async "a whole module inside a saved dict"({ engine, nn, checkpoint }) {
    const store = nn.parameters(engine, { from: await checkpoint("whole.pt") });
    await refuses(() => nn.linearLayer(engine, store, "model", { inChannels: 2, outChannels: 2 }), "BAD_ARGUMENT");
  },
  async "a buffer is not trained"({ engine, nn, train }) {
    const from = { alpha: floats([0.25]), w: floats([2]) };
    const step = (store) => train.sgd(store, { lr: 1 }).minimize(() => store.get("alpha").mul(store.get("w")).sum());
    await refuses(() => step(nn.parameters(engine, { from })), "BAD_ARGUMENT", /buffers/);
    const store = nn.parameters(engine, { from, buffers: ["alpha"] });
    step(store);
    await gives(engine.concat([store.get("alpha"), store.get("w")]), [0.25, 1.75]);
  },
  async "a loss that reaches no parameter"({ engine, nn, train }) {
    const from = { "l.weight": floats([1, 2], 1, 2) },
      store = nn.parameters(engine, { from });
    const onTheFile = nn.linearLayer(engine, from, "l");
    await refuses(
      () => train.adam(store).minimize(() => onTheFile.forward([[1, 2]]).sum()),
      "BAD_ARGUMENT",
      /parameter/,
    );
  },
  async "`gradients` runs in training mode"({ engine, nn, train }) {
    const store = nn.parameters(engine),
      norm = nn.batchNorm(engine, store, "n", { inChannels: 1 });
    await gives(train.gradients(store, () => norm.forward([[10], [30]]).sum()).value, [0]);
  },
  async "ties outlive stateDict and a file"({ engine, nn, train, checkpoint }) {
    const state = await nn.parameters(engine, { from: await checkpoint("tied.pt") }).stateDict();
    for (const from of [state, nn.readSafetensors(nn.writeSafetensors(state))]) {
      const store = nn.parameters(engine, { from }),
        [a, b] = ["a", "b"].map((prefix) => nn.linearLayer(engine, store, prefix));
      train.sgd(store, { lr: 0.1 }).minimize(() =>
        a
          .forward([[1]])
          .add(b.forward([[3]]))
          .sum(),
      );
      await gives(engine.concat([store.get("a.weight"), store.get("b.weight")]), [0.6, 0.6]);
    }
  },
  async "a bad step spoils nothing"({ engine, nn, train }) {
    const store = nn.parameters(engine);
    store.set("w", [[1, 2]]);
    const optimizer = train.sgd(store, { lr: 0.1, momentum: 0.9 }),
      badLabel = engine.index([3]).add(4);
    await refuses(
      () => optimizer.minimize(() => train.crossEntropy(engine, store.get("w"), badLabel)),
      "INDEX_OUT_OF_RANGE",
    );
    await refuses(() => optimizer.minimize(() => store.get("w").mul([Number.NaN, 1]).sum()), "ARITHMETIC", /finite/);
    function steppingInside() {
      optimizer.step({ w: engine.tensor([[9, 9]]) });
      return store.get("w").sum();
    }
    await refuses(() => optimizer.minimize(steppingInside), "BAD_ARGUMENT");
    optimizer.minimize(() => store.get("w").sum());
    await gives(store.get("w"), [0.9, 1.9]);
  },
};

// The models of make.py as a user would write them in strew: with its layers, or else with plain ops.

const twoLayers = (layer) => (engine, nn, weights) => {
  const [conv1, conv2] = ["conv1", "conv2"].map((prefix) => layer(engine, nn, weights, prefix));
  const head = nn.linearLayer(engine, weights, "head");
  return (x, ...edges) => head.forward(conv2.forward(conv1.forward(x, ...edges).relu(), ...edges).relu());
};

const builtIn = (name, options) =>
  twoLayers((engine, nn, weights, prefix) => nn[name](engine, weights, prefix, options));
const withMlp = (name) =>
  twoLayers((engine, nn, weights, prefix) =>
    nn[name](engine, weights, prefix, { nn: nn.mlp(engine, weights, `${prefix}.nn`) }),
  );

function resGated(engine, nn, weights, prefix) {
  const [key, query, value, skip] = ["key", "query", "value", "skip"].map((name) =>
    nn.linearLayer(engine, weights, `${prefix}.lin_${name}`),
  );
  const bias = engine.tensor(weights[`${prefix}.bias`]);
  return {
    forward(x, graph) {
      const { src, dst } = graph.edges();
      const gate = key.forward(x).gather(dst).add(query.forward(x).gather(src)).sigmoid();
      return gate.mul(value.forward(x).gather(src)).scatter(dst, { size: graph.numDst }).add(skip.forward(x)).add(bias);
    },
  };
}

function gated(engine, nn, weights, prefix) {
  const [pair, value] = ["pair", "value"].map((name) => nn.linearLayer(engine, weights, `${prefix}.${name}`));
  return {
    forward(x, graph) {
      const [{ src, dst }, v] = [graph.edges(), value.forward(x)];
      const gate = pair.forward(engine.concat([x.gather(dst), x.gather(src)], { axis: 1 })).sigmoid();
      return x.add(gate.mul(v.gather(src).sub(v.gather(dst))).scatter(dst, { size: graph.numDst, reduce: "mean" }));
    },
  };
}

export const PORTS = {
  gcn: builtIn("gcnConv"),
  sage: builtIn("sageConv"),
  gat: builtIn("gatConv"),
  gatv2: builtIn("gatv2Conv"),
  transformer: builtIn("transformerConv", { heads: 4 }),
  gine: withMlp("gineConv"),
  edgeconv: withMlp("edgeConv"),
  resgated: twoLayers(resGated),
  gated: twoLayers(gated),
};

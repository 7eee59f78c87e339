// The strew code behind live training. As in compute/recipes.ts, the page shows these bodies as they stand.
import type { Engine, Graph, Tensor } from "strew";
import { gatConv, gcnConv, type Layer, linearLayer, type ParameterStore, sageConv } from "strew/nn";
import { adam, crossEntropy, type Optimizer } from "strew/train";

export interface Convs {
  conv1: Layer;
  conv2: Layer;
}

export interface Learner {
  head: Layer<[Tensor]>;
  optimizer: Optimizer;
}

export interface Example {
  graph: Graph;
  x: Tensor;
  /** The painted nodes, and the label of each, from 0. */
  painted: Tensor;
  labels: Tensor;
}

export function features(engine: Engine, graph: Graph): Tensor {
  // random features, blurred along the edges
  const { graph: looped } = graph.withSelfLoops();
  let x = engine.random([graph.numDst, 16], { seed: 1 });
  for (let i = 0; i < 6; i++) {
    const way = i % 2 ? looped.reverse() : looped;
    x = engine.aggregate(way, x, { reduce: "mean" });
  }
  x = engine.layerNorm(x.sub(x.mean({ axis: 0 })));
  return x;
}

export function gcnLayers(engine: Engine, store: ParameterStore): Convs {
  const conv1 = gcnConv(engine, store, "conv1", { inChannels: 16, outChannels: 16 });
  const conv2 = gcnConv(engine, store, "conv2", { inChannels: 16, outChannels: 2 });
  return { conv1, conv2 };
}

export function sageLayers(engine: Engine, store: ParameterStore): Convs {
  const conv1 = sageConv(engine, store, "conv1", { inChannels: 16, outChannels: 16 });
  const conv2 = sageConv(engine, store, "conv2", { inChannels: 16, outChannels: 2 });
  return { conv1, conv2 };
}

export function gatLayers(engine: Engine, store: ParameterStore): Convs {
  const conv1 = gatConv(engine, store, "conv1", { inChannels: 16, outChannels: 4, heads: 4 });
  const conv2 = gatConv(engine, store, "conv2", { inChannels: 16, outChannels: 2 });
  return { conv1, conv2 };
}

export function learner(engine: Engine, store: ParameterStore, lr: number): Learner {
  const head = linearLayer(engine, store, "head", { inChannels: 2, outChannels: 3 });
  const optimizer = adam(store, { lr, weightDecay: 0.001 });
  return { head, optimizer };
}

export function evenStart(store: ParameterStore): ParameterStore {
  // every label starts with the same chance
  store.set("head.bias", [0, 0, 0]);
  return store;
}

export function ruleOut(engine: Engine, store: ParameterStore, labels: Tensor): Tensor {
  // a label that no node has is ruled out by its bias, until one has it
  const used = engine.bincount(labels, { size: 3 }).gt(0);
  const bias = store.get("head.bias");
  const isOut = bias.lt(-20);
  store.set("head.bias", engine.where(used, engine.where(isOut, 0, bias), engine.where(isOut, bias, -30)));
  return used;
}

export function trainStep(
  engine: Engine,
  { conv1, conv2, head, optimizer }: Convs & Learner,
  { graph, x, painted, labels }: Example,
): Tensor {
  // one step
  const loss = optimizer.minimize(() => {
    const h = conv1.forward(x, graph).tanh();
    const place = conv2.forward(h, graph);
    const scores = head.forward(place.gather(painted));
    return crossEntropy(engine, scores, labels);
  });
  return loss;
}

// strew/nn and strew/train, as a typed program uses them.
import { createEngine, type Tensor } from "strew";
import {
  basicGnn,
  edgeConv,
  gatConv,
  gcnConv,
  heteroConv,
  type Layer,
  layerNormLayer,
  mlp,
  type ParameterStore,
  parameters,
  type Source,
  sageConv,
  sequential,
} from "strew/nn";
import { adam, crossEntropy, customGrad, grad, type Optimizer, stopGradient } from "strew/train";

type Floats = Tensor<"float32">;

const engine = await createEngine();
const store: ParameterStore = parameters(engine, { seed: 1 });
const source: Source = store;
const x = engine.random([3, 2], { seed: 0 });
const graph = engine.graph({ neighbors: engine.nearest(x, { k: 1 }).index, numNodes: 3 });

const network: Layer<[Tensor]> = mlp(engine, source, "a.nn", { channelList: [4, 2], act: "leaky_relu", norm: null });
export const conv: Layer = edgeConv(engine, source, "a", { nn: network, aggr: "add" });
export const alpha: Floats = gatConv(engine, source, "b", { inChannels: [2, 2] }).attention([x, x], graph).alpha;
export const steps = sequential(engine, source, "c", { steps: ["linear", ["dropout", { p: 0.1 }], "gelu"] });
export const model = basicGnn(engine, source, "d", { conv: "gat", heads: 2, v2: true, jk: "cat", norm: "batch_norm" });
export const byType: Record<string, Floats> = heteroConv(engine, source, "e", {
  relations: [["a", "to", "b"]],
  conv: (prefix, [from, , to]) => (from === to ? gcnConv(engine, source, prefix) : sageConv(engine, source, prefix)),
}).forward({ a: x, b: x }, [graph]);
// @ts-expect-error: the mode is required.
layerNormLayer(engine, source, "f");

const optimizer: Optimizer = adam(store, { betas: [0.9, 0.99] });
export const loss: Floats = optimizer.minimize(() => crossEntropy(engine, model.forward(x, graph), [0, 1, 0]));
const through = customGrad(engine, (h: Floats) => ({ value: h.round(), backward: (g) => [g] }));
const { grads } = grad(engine, ({ h }) => through(h).mul(stopGradient(engine, h)).mul(store.get("w")).sum(), { h: x });
export const slopes: Floats = grads.h;
// @ts-expect-error: there is no such input.
grads.other;

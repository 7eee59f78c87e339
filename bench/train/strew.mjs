// strew's side of the training benchmark. The GPU benchmark uses it too.
import { LEARNING_RATE } from "./workload.mjs";

/** `forward` gives the logits, and `step` the loss before one step of Adam. */
export function strewModel(engine, nn, train, { kind, graph: { N, src, dst }, layers, x: features, labels: classes }) {
  const entries = layers.flatMap((layer, i) => Object.entries(layer).map(([name, entry]) => [`${i}.${name}`, entry]));
  const parameters = nn.parameters(engine, { from: Object.fromEntries(entries) });
  const [first, second] = layers.map((_, i) => nn[`${kind}Conv`](engine, parameters, String(i)));
  const [graph, x, labels] = [engine.graph({ src, dst, numNodes: N }), engine.tensor(features), engine.index(classes)];
  const optimizer = train.adam(parameters, { lr: LEARNING_RATE });
  const forward = () => second.forward(first.forward(x, graph).relu(), graph);
  const lossOf = (logits) => train.crossEntropy(engine, logits, labels);
  return { forward, lossOf, step: () => optimizer.minimize(() => lossOf(forward())) };
}

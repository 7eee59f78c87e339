// Seeded two-layer models and their data. Runs in Node and in browsers.
import { gcnGraph, graphNamed, uniform } from "../workloads.mjs";

/** The widths of x, of the hidden layer and of the classes. GAT's hidden layer has 8 heads. */
export const MODELS = {
  "gcn small": [1433, 16, 7],
  "gat small": [1433, 64, 7],
  "gcn arxiv": [128, 64, 40],
  "gat arxiv": [128, 64, 40],
};
export const LEARNING_RATE = 0.01;

/** Each layer has PyG's entries. For a GCN, `looped` is the graph with its loops and weights. */
export function makeTraining(name) {
  const [[kind, graphName], widths] = [name.split(" "), MODELS[name]];
  const graph = graphNamed(graphName);
  let seed = 10;
  const array = (scale, ...shape) => ({
    data: uniform(
      shape.reduce((a, b) => a * b),
      seed++,
      scale,
    ),
    shape,
    dtype: "float32",
  });
  const layers = [8, 1].map((heads, i) => {
    const [inputs, outputs] = widths.slice(i);
    const attention = () => array(0.3, 1, heads, outputs / heads);
    return {
      "lin.weight": array(inputs ** -0.5, outputs, inputs),
      bias: array(0.1, outputs),
      ...(kind === "gat" && { att_src: attention(), att_dst: attention() }),
    };
  });
  const x = array(1, graph.N, widths[0]);
  // A node's class is the largest of its first features, so there is something to learn.
  const labels = Int32Array.from({ length: graph.N }, (_, node) => {
    const first = x.data.subarray(node * widths[0], node * widths[0] + widths[2]);
    return first.indexOf(Math.max(...first));
  });
  return { kind, graph, layers, x, labels, classes: widths[2], looped: () => gcnGraph(graph) };
}

// The strew code behind each view. The page shows the bodies of these functions as they stand here
// (see snippet.ts), so they are plain JavaScript, kept narrow, and end in one `return`.
import type { Engine, Graph, Tensor } from "strew";
import type { Layer } from "strew/nn";

export type Floats = Tensor<"float32">;

export interface Inputs {
  engine: Engine;
  graph: Graph;
  x: Floats;
  /** The edges' weights, if they are in use. */
  edge: Floats | undefined;
}

export interface Round {
  out: Floats;
  /** What each message was multiplied by. */
  weight?: Floats;
  /** Each node's winning edge. */
  arg?: Tensor<"int32">;
  /** The graph that the messages took, where it is not the one given. */
  looped?: Graph;
  /** The weights of its edges before they were normalised, if they have any. */
  raw?: Floats | null;
  /** What the softmax was taken of. */
  score?: Floats;
}

export function sum({ engine, graph, x, edge }: Inputs): Round {
  const out = engine.aggregate(graph, x, { reduce: "sum", edge });
  return { out, weight: edge };
}

export function mean({ engine, graph, x, edge }: Inputs): Round {
  const out = engine.aggregate(graph, x, { reduce: "mean", edge });
  return { out, weight: edge };
}

export function max({ engine, graph, x, edge }: Inputs): Round {
  // arg is each node's winning edge
  const { values: out, arg } = engine.aggregateArg(graph, x, { reduce: "max", edge });
  return { out, weight: edge, arg };
}

export function gcn({ engine, graph, x, edge }: Inputs): Round {
  const { graph: looped, edgeMap } = graph.withSelfLoops();
  // a new loop has weight 1
  const raw = edge ? engine.gather(edge, edgeMap, { bounds: "skip", fill: 1 }) : null;
  const weight = engine.edgeNormalize(looped, raw, { by: "symmetric" });
  const out = engine.aggregate(looped, x, { edge: weight });
  return { out, weight, looped, raw };
}

export function attention({ engine, graph, x }: Inputs): Round {
  const gap = engine.edgeApply(graph, x, x, { op: "sub" });
  const score = gap.mul(0.5).leakyRelu({ slope: 0.2 });
  const weight = engine.edgeSoftmax(graph, score);
  const out = engine.aggregate(graph, x, { edge: weight });
  return { out, weight, score };
}

export function spread({ engine, graph, x }: Inputs, painted: Tensor, labels: Floats): Floats {
  const { graph: looped } = graph.withSelfLoops();
  const mixed = engine.aggregate(looped, x, { reduce: "mean" });
  // painted nodes keep their labels
  const next = engine.scatter(labels, painted, { reduce: "replace", base: mixed });
  return next;
}

export function pagerank({ engine, graph, x, edge }: Inputs): Floats {
  const share = engine.edgeNormalize(graph, edge ?? null, { by: "src" });
  const got = engine.aggregate(graph, x, { edge: share });
  const kept = got.mul(0.85);
  // whatever is missing from 1 goes to all nodes alike
  const next = kept.sub(kept.mean()).add(1 / graph.numDst);
  return next;
}

export function blur({ engine, graph, x }: Inputs): Floats {
  const { graph: looped } = graph.withSelfLoops();
  const next = engine.aggregate(looped, x, { reduce: "mean" });
  return next;
}

export function knownSides(engine: Engine, graph: Graph, known: Record<"members" | "sides", number[]>): Floats {
  // a known member's row marks their side, and all other rows are zero
  const rows = engine.index(known.sides).reshape([-1, 1]).eq([0, 1]).cast("float32");
  const x = engine.scatter(rows, known.members, { size: graph.numDst });
  return x;
}

export function classify({ graph, x }: Inputs, [conv1, conv2, conv3]: [Layer, Layer, Layer]): Floats[] {
  const h1 = conv1.forward(x, graph).tanh();
  const h2 = conv2.forward(h1, graph).tanh();
  const scores = conv3.forward(h2, graph);
  const chances = scores.softmax();
  return [h1, h2, scores, chances];
}

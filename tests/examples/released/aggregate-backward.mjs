// The gradients of out = aggregate(graph, x, { edge }), given the gradient of out.
import { createEngine } from "strew";

const engine = await createEngine();
const graph = engine.graph({ src: [0, 0, 1], dst: [1, 2, 2], numNodes: 3 });
const x = engine.tensor([1, 2, 3, 4, 5, 6], { shape: [3, 2] });
const edge = engine.tensor([0.5, 2, 3]);
const gradOut = engine.tensor([9, 9, 2, 4, 1, -1], { shape: [3, 2] });

// x[u] reached out[v] times edge[e], so its gradient comes back along the same edges with the same weights.
const gradX = engine.aggregate(graph.reverse(), gradOut, { edge });
const gradEdge = engine.edgeApply(graph, x, gradOut, { op: "dot" });
console.log((await gradX.read()).data.join(" ")); // → 3 0 3 -3 0 0
console.log((await gradEdge.read()).data.join(" ")); // → 10 -1 -1
engine.dispose();

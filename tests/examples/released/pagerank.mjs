// PageRank by power iteration. The ranks stay on the engine until the end.
import { createEngine } from "strew";

const DAMPING = 0.85;
const numNodes = 4;

const engine = await createEngine();
// Every page here has a link out. The rank of one that had none would need sharing among all pages.
const graph = engine.graph({ src: [0, 0, 1, 2, 3], dst: [1, 2, 2, 0, 2], numNodes });
const edge = engine.elementwise(engine.edgeNormalize(graph, null, { by: "src" }), DAMPING, { op: "mul" });

let ranks = engine.tensor(new Float32Array(numNodes).fill(1 / numNodes));
for (let round = 0; round < 50; round++) {
  const next = engine.scope(() =>
    engine.elementwise(engine.aggregate(graph, ranks, { edge }), (1 - DAMPING) / numNodes, { op: "add" }),
  );
  ranks.dispose();
  ranks = next;
}
console.log(Array.from((await ranks.read()).data, (rank) => rank.toFixed(4)).join(" ")); // → 0.3725 0.1958 0.3941 0.0375
engine.dispose();

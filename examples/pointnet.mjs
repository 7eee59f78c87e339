// A set abstraction of PointNet++: sample centres, group the points around each, and pool an MLP over each group.
// make_points.py wrote the weights, the clouds and PyTorch's answer.
import { readFileSync } from "node:fs";
import { createEngine } from "strew";
import { mlp, readSafetensors } from "strew/nn";

const file = readSafetensors(readFileSync(new URL("pointnet.safetensors", import.meta.url)));
const engine = await createEngine();
const network = mlp(engine, file, "conv.local_nn");
const [x, pos, batch] = [engine.tensor(file.x), engine.tensor(file.pos), engine.index(file.batch)];

// Each cloud has at least 16 points, so no row is padded.
const taken = engine.farthest(pos, { count: 16, batch, size: 2 }).reshape([-1]);
const centres = pos.gather(taken);
const graph = await engine.neighborGraph(pos, {
  queries: centres,
  radius: 0.35,
  k: 12,
  batch,
  queryBatch: batch.gather(taken),
});

const features = engine.scope(() => {
  const offsets = engine.edgeApply(graph, pos, centres, { op: "sub" });
  const edge = network.forward(engine.concat([x.gather(graph.edges().src), offsets], { axis: 1 }));
  return engine.aggregate(graph, null, { edge, reduce: "max" });
});

const error = await features.sub(file.expected).abs().max().item();
console.log(features.shape, "agrees with PyTorch:", error < 1e-5); // → [ 32, 8 ] agrees with PyTorch: true
engine.dispose();

// One step of a learned particle simulator. The graph has only real edges, so the MLP runs on no padding.
// make_points.py wrote the weights, the particles and PyTorch's answer.
import { readFileSync } from "node:fs";
import { createEngine } from "strew";
import { mlp, readSafetensors } from "strew/nn";

const [RADIUS, TIME] = [0.12, 0.1];

const file = readSafetensors(readFileSync(new URL("simulator.safetensors", import.meta.url)));
const engine = await createEngine();
const [encode, message, decode] = ["encode", "message", "decode"].map((prefix) => mlp(engine, file, prefix));

/** Resolves to the next places and velocities. */
async function step(pos, velocity) {
  const graph = await engine.neighborGraph(pos, { radius: RADIUS });
  console.log(graph.numEdges, "edges"); // → 1642 edges
  const next = engine.scope(() => {
    const [{ src, dst }, h] = [graph.edges(), encode.forward(velocity)];
    const offset = engine.edgeApply(graph, pos, pos, { op: "sub" }).div(RADIUS);
    const parts = [h.gather(src), h.gather(dst), offset, offset.norm({ axis: 1, keepDims: true })];
    const received = engine.aggregate(graph, null, { edge: message.forward(engine.concat(parts, { axis: 1 })) });
    const faster = velocity.add(decode.forward(engine.concat([h, received], { axis: 1 })).mul(TIME));
    return [pos.add(faster.mul(TIME)), faster];
  });
  graph.dispose();
  return next;
}

const [pos] = await step(engine.tensor(file.pos), engine.tensor(file.velocity));
const error = await pos.sub(file.expected).abs().max().item();
console.log("agrees with PyTorch:", error < 1e-6); // → agrees with PyTorch: true
engine.dispose();

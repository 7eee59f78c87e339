// Particles that push their neighbours away. The radius graph is made anew in each step, and no step reads anything back.
import { createEngine } from "strew";

const RADIUS = 0.1;

/** `x` is [n, 2]. Gives the places after one step, inside the unit square. */
export function step(engine, x) {
  // Where a particle has fewer than k neighbours, the table has padding edges, which send nothing.
  const { index, distance } = engine.nearest(x, { k: 16, radius: RADIUS });
  const graph = engine.graph({ neighbors: index, numNodes: x.shape[0] });
  const toward = engine.edgeApply(graph, x, x, { op: "sub" });
  const gap = distance.reshape([-1, 1]);
  const strength = gap.sub(RADIUS).div(gap.add(0.01));
  const push = engine.aggregate(graph, null, { edge: toward.mul(strength) });
  return x.add(push.mul(0.1)).maximum(0).minimum(1);
}

const engine = await createEngine();
const meanGap = async (x) => (await engine.nearest(x, { k: 1 }).distance.mean().item()).toFixed(2);

let x = engine.random([100, 2], { seed: 1 }).mul(0.2).add(0.4);
const before = await meanGap(x);
for (let frame = 0; frame < 30; frame++) {
  const next = engine.scope(() => step(engine, x));
  x.dispose();
  x = next;
}
console.log("the mean gap grew from", before, "to", await meanGap(x)); // → the mean gap grew from 0.01 to 0.06
engine.dispose();

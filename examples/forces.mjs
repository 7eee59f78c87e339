// Trains a small potential on forces alone. A force is a gradient of the energy, so each step takes second derivatives.
import { createEngine } from "strew";
import { mlp, parameters } from "strew/nn";
import { adam, grad, meanSquaredError } from "strew/train";

const engine = await createEngine();

/** The forces on atoms at `pos`, where each pair within reach has the energy that `pair` gives for its distance. */
function forces(pair, pos) {
  function energy({ pos }) {
    const { index, distance } = engine.nearest(pos, { k: 8, radius: 2 });
    const graph = engine.graph({ neighbors: index, numNodes: pos.shape[0] });
    // A missing neighbour is padding: it sends nothing, and changes no gradient.
    return engine.aggregate(graph, null, { edge: pair(distance.reshape([-1, 1])) }).sum();
  }
  return grad(engine, energy, { pos }).grads.pos.neg();
}

// The data: 64 atoms that are joined by springs of length 1.
const pos = engine.random([64, 3], { seed: 1 }).mul(5);
const measured = forces((distance) => distance.sub(1).pow(2), pos);

const store = parameters(engine);
const model = mlp(engine, store, "", { channelList: [1, 16, 1], act: "silu", norm: null });
const optimizer = adam(store, { lr: 0.05 });
const loss = () => meanSquaredError(engine, forces(model.forward, pos), measured);

const before = await loss().item();
for (let step = 0; step < 200; step++) optimizer.minimize(loss).dispose();
console.log("the error fell a hundredfold:", (await loss().item()) < before / 100); // → the error fell a hundredfold: true
engine.dispose();

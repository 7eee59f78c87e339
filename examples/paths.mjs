// Connected components and shortest paths. Both keep taking the least value that a neighbour offers, until none changes.
import { createEngine } from "strew";

/** Applies `offer` until it lowers no value. Each round reads one number. */
async function relax(engine, start, offer) {
  for (let values = start; ; ) {
    const [next, changed] = engine.scope(() => {
      const next = values.minimum(offer(values));
      return [next, next.lt(values).max()];
    });
    const isDone = !(await changed.item());
    values.dispose();
    changed.dispose();
    if (isDone) return next;
    values = next;
  }
}

/** Labels each node with the lowest node that it is joined to. The graph has each edge in both directions. */
export function components(engine, graph) {
  return relax(engine, engine.arange(graph.numDst), (labels) => {
    const least = engine.aggregate(graph, labels, { reduce: "min", fill: graph.numDst }).minimum(labels);
    // Taking the label's own label as well jumps along long paths.
    return least.gather(least);
  });
}

/** Bellman-Ford. WebGPU's sums with Infinity are the device's own, so a large number stands for "not reached". */
export async function distances(engine, graph, lengths, source) {
  const FAR = 1e30;
  const start = engine.scope(() => engine.where(engine.arange(graph.numDst).eq(source), 0, FAR));
  const offer = (known) => engine.aggregate(graph, known, { edge: lengths, combine: "add", reduce: "min", fill: FAR });
  const found = await relax(engine, start, offer);
  return engine.scope(() => engine.where(found.lt(FAR), found, Infinity));
}

const engine = await createEngine();
const [a, b, km] = [engine.index([0, 1, 0, 2, 4]), engine.index([1, 2, 2, 3, 5]), engine.tensor([1, 2, 5, 1, 3])];
const roads = engine.graph({ src: engine.concat([a, b]), dst: engine.concat([b, a]), numNodes: 7 });

const show = async (tensor) => console.log((await tensor.read()).data.join(" "));
await show(await components(engine, roads)); // → 0 0 0 0 4 4 6
await show(await distances(engine, roads, engine.concat([km, km]), 0)); // → 0 1 3 4 Infinity Infinity Infinity
engine.dispose();

// Runs the layers of answers.json. Works in Node and in browsers.
import { createEngine } from "../../dist/index.js";
import { gatConv, gcnConv, ginConv, readSafetensors, sageConv } from "../../dist/nn.js";

const LAYERS = { gatConv, gcnConv, ginConv, sageConv };

function ginNetwork(engine, weights, prefix) {
  const dense = (h, i, activation) =>
    engine.linear(h, weights[`${prefix}.nn.${i}.weight`], { bias: weights[`${prefix}.nn.${i}.bias`], activation });
  return (h) => dense(dense(h, 0, "relu"), 2);
}

async function runCase(engine, file, { layer: kind, prefix, options, graph: name, weighted }) {
  const count = () => engine.memory().tensors;
  const atStart = count();
  const network = kind === "ginConv" && { nn: ginNetwork(engine, file, prefix) };
  let layer;
  engine.scope(() => {
    engine.scope(() => {
      layer = LAYERS[kind](engine, file, prefix, { ...options, ...network });
    });
  });

  const graph = engine.graph({ edgeIndex: file[`edges/${name}`], numNodes: file.x.shape[0] });
  const x = engine.tensor(file.x);
  const rest = weighted ? [file[`weights/${name}`]] : [];
  const before = count();
  // The second call meets whatever the first left with the graph.
  const results = [layer.forward(file.x, graph, ...rest), layer.forward(x, graph, ...rest)];
  const made = count() - before;
  const [first, second] = await Promise.all(results.map((result) => result.read()));
  for (const handle of [...results, x, graph, layer]) handle.dispose();
  return { shape: first.shape, first: [...first.data], second: [...second.data], made, leaked: count() - atStart };
}

/** Resolves to the engine's back end, and an outcome or an error for each case. */
export async function runLayers(backend, bytes, cases) {
  const engine = await createEngine({ backend });
  const file = readSafetensors(bytes);
  const outcomes = [];
  for (const testCase of cases) {
    outcomes.push(await runCase(engine, file, testCase).catch((error) => ({ error: String(error) })));
  }
  const ranOn = engine.backend;
  engine.dispose();
  return { ranOn, outcomes };
}

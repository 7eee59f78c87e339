// node bench/train/cora.mjs FOLDER [PACKAGE_FOLDER]   Checks and times strew on the real Cora, on one thread.
// FOLDER has graph.safetensors, and for each model MODEL.safetensors and MODEL.logits.safetensors from PyG.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { runTraining } from "../../tests/conformance/run-gradients.mjs";

const [folder, root = new URL("../..", import.meta.url).pathname] = process.argv.slice(2);
const load = (name) => import(resolve(root, `dist/${name}.js`));
const [strew, nn] = await Promise.all(["index", "nn"].map(load));
const bytesOf = (name) => readFileSync(resolve(folder, `${name}.safetensors`));
const OPTIONS = { backend: "wasm", threads: 1 };
const WORDS = 1433;

const [engine, data] = [await strew.createEngine(OPTIONS), nn.readSafetensors(bytesOf("graph"))];
const [offsets, nodes] = [data.word_offsets.data, data.labels.shape[0]];
const features = new Float32Array(nodes * WORDS);
for (let node = 0; node < nodes; node++) {
  const words = data.word_ids.data.subarray(offsets[node], offsets[node + 1]);
  for (const word of words) features[node * WORDS + word] = 1 / words.length;
}
const x = engine.tensor(features, { shape: [nodes, WORDS] });
const graph = engine.graph({ edgeIndex: data.edge_index, numNodes: nodes });

function ginNetwork(weights, prefix) {
  const [w1, b1, w2, b2] = ["0.weight", "0.bias", "2.weight", "2.bias"].map((name) =>
    engine.tensor(weights[`${prefix}.nn.${name}`]),
  );
  return { nn: (h) => engine.linear(engine.linear(h, w1, { bias: b1, activation: "relu" }), w2, { bias: b2 }) };
}

for (const kind of ["gcn", "sage", "gat", "gin"]) {
  const weights = nn.readSafetensors(bytesOf(kind));
  const optionsOf = (prefix) =>
    kind === "gin" ? ginNetwork(weights, prefix) : kind === "gat" ? { concat: prefix === "conv1" } : {};
  const [first, second] = ["conv1", "conv2"].map((prefix) =>
    nn[`${kind}Conv`](engine, weights, prefix, optionsOf(prefix)),
  );
  const activation = kind === "gat" ? "elu" : "relu";
  const run = () => second.forward(engine.activate(first.forward(x, graph), { activation }), graph);
  let [best, logits] = [Infinity];
  for (let round = 0; round < 30; round++) {
    logits?.dispose();
    const start = performance.now();
    logits = engine.scope(run);
    best = Math.min(best, performance.now() - start);
  }
  const [got, [want]] = [await logits.read(), Object.values(nn.readSafetensors(bytesOf(`${kind}.logits`)))];
  const error = want.data.reduce(
    (most, value, i) => Math.max(most, Math.abs(value - got.data[i]) / (1 + Math.abs(value))),
    0,
  );
  console.log(`${kind}: ${best.toFixed(1)} ms, and within ${error.toExponential(1)} of PyG's logits`);
  if (!(error < 1e-4)) process.exitCode = 1;
}

const train = await load("train");
const spec = JSON.parse(readFileSync(new URL("../../tests/conformance/gradients/training.json", import.meta.url)));
const { failures, accuracy } = await runTraining({ strew, nn, train }, spec, bytesOf("graph"), OPTIONS);
console.log(
  `training.json: ${failures[0]?.reason ?? "follows torch's losses"}, and reaches ${(100 * accuracy).toFixed(1)}%`,
);

// The recipe of Kipf and Welling's paper: 200 steps, with half of each layer's inputs dropped.
const labels = engine.index(data.labels);
const [mask, tested] = [data.train_mask, data.test_mask].map((flags) => engine.tensor({ ...flags, dtype: "bool" }));
const accuracies = [];
for (let seed = 0; seed < 5; seed++) {
  const parameters = nn.parameters(engine, { seed });
  const drop = nn.sequential(engine, parameters, "drop", { steps: ["dropout"] });
  const first = nn.gcnConv(engine, parameters, "conv1", { inChannels: WORDS, outChannels: 16 });
  const second = nn.gcnConv(engine, parameters, "conv2", { inChannels: 16, outChannels: 7 });
  const model = () => second.forward(drop.forward(first.forward(drop.forward(x), graph).relu()), graph);
  const [optimizer, start] = [train.adam(parameters, { lr: 0.01, weightDecay: 5e-4 }), performance.now()];
  for (let step = 0; step < 200; step++)
    optimizer.minimize(() => train.crossEntropy(engine, model(), labels, { mask })).dispose();
  const seconds = (performance.now() - start) / 1000;
  const isRight = model().argmax({ axis: 1 }).eq(labels.cast("int32")).and(tested);
  accuracies.push(100 * (await isRight.cast("float32").sum().div(tested.cast("float32").sum()).item()));
  console.log(`seed ${seed}: ${accuracies[seed].toFixed(1)}% after ${seconds.toFixed(1)} s`);
}
const mean = accuracies.reduce((sum, each) => sum + each) / accuracies.length;
console.log(`mean: ${mean.toFixed(1)}%`);
if (failures.length > 0 || mean < 80) process.exitCode = 1;

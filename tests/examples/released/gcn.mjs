// Runs a GCN trained in PyTorch Geometric (make_gcn.py), and prints the community it gives each member of a club.
import { readFile } from "node:fs/promises";
import { createEngine } from "strew";
import { gcnConv, readSafetensors } from "strew/nn";

const file = readSafetensors(await readFile(new URL("gcn.safetensors", import.meta.url)));
const engine = await createEngine();
const graph = engine.graph({ edgeIndex: file.edge_index, numNodes: file.x.shape[0] });
const [conv1, conv2] = ["conv1", "conv2"].map((prefix) => gcnConv(engine, file, prefix));

const classes = engine.scope(() => {
  const hidden = engine.activate(conv1.forward(file.x, graph), { activation: "relu" });
  const logits = conv2.forward(hidden, graph);
  return engine.segmentArg(logits, [0, logits.shape[1]], { axis: 1, reduce: "max" }).arg;
});
console.log((await classes.read()).data.join("")); // → 1101333100311000310001002202000200
engine.dispose();

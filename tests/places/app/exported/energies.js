import { createEngine } from "strew";
import { loadOnnx } from "strew/onnx";

/** What the model gives for three atoms, on each back end. */
export async function energies(bytes, backends) {
  const found = [];
  for (const backend of backends) {
    const engine = await createEngine({ backend });
    const pos = { data: Float32Array.of(0, 0, 0, 1, 0, 0, 0, 2, 0), shape: [3, 3] };
    const edge_index = engine.graph({ src: [1, 2, 0, 0], dst: [0, 0, 1, 2], numNodes: 3 });
    const { out } = await loadOnnx(engine, bytes).run({ pos, edge_index });
    found.push([engine.backend, (await out.sum().item()).toFixed(4)]);
    engine.dispose();
  }
  return found;
}

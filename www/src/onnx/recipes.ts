// The strew code that runs an exported model. As in compute/recipes.ts, the page shows these bodies as they stand.
import type { Engine, Step, Tensor } from "strew";
import { type Feeds, loadOnnx, type OnnxModel } from "strew/onnx";

export function loadModel(
  engine: Engine,
  bytes: ArrayBuffer | Uint8Array,
  externalData: Record<string, ArrayBuffer>,
): OnnxModel {
  const model = loadOnnx(engine, bytes, { externalData });
  return model;
}

export async function runModel(model: OnnxModel, feeds: Feeds): Promise<Record<string, Tensor>> {
  const outputs = await model.run(feeds);
  return outputs;
}

export function explainModel(engine: Engine, model: OnnxModel, feeds: Feeds): Step[] {
  // a step for each kernel
  const forward = () => model.forward(feeds);
  const { steps } = engine.explain(forward);
  return steps;
}

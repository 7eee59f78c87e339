import type { Engine } from "../core/index.js";
import { checkOptions, failing } from "./check.js";
import { addBias, type Layer, makeLayer } from "./layer.js";
import type { Floats } from "./parameters.js";
import type { Weights } from "./safetensors.js";

const fail = failing("gatConv");

/** Turns attention vectors [1, H, C] into a weight [H, H · C], so that one `linear` scores every head. */
function blockDiagonal(engine: Engine, attention: Floats): Floats {
  const [, heads, channels] = attention.shape as [number, number, number];
  const identity = Float32Array.from({ length: heads * heads }, (_, i) => Number(i % (heads + 1) === 0));
  const blocks = engine.elementwise({ data: identity, shape: [heads, heads, 1] }, attention, { op: "mul" });
  return blocks.reshape([heads, heads * channels]);
}

/** PyG's GATConv. The defaults are `concat`, `addSelfLoops` and a `negativeSlope` of 0.2; the weights give the heads. */
export function gatConv(
  engine: Engine,
  weights: Weights,
  prefix: string,
  options?: { concat?: boolean; negativeSlope?: number; addSelfLoops?: boolean },
): Layer {
  const given = checkOptions(fail, options, { concat: "boolean", negativeSlope: "number", addSelfLoops: "boolean" });
  const { concat = true, negativeSlope: slope = 0.2, addSelfLoops = true } = given;

  return makeLayer(fail, engine, weights, prefix, (parameters) => {
    const attention = parameters.required("att_src", [1, "heads", "channels"]);
    const [, heads, channels] = attention.shape as [number, number, number];
    const outputs = concat ? heads * channels : channels;
    const source = blockDiagonal(engine, attention);
    const target = blockDiagonal(engine, parameters.required("att_dst", [1, heads, channels]));
    const weight = parameters.required("lin.weight", [heads * channels, "inputs"]);
    const bias = parameters.optional("bias", [outputs]);
    const allHeads = concat || heads === 1 ? undefined : engine.index([0, heads]);
    return {
      inputs: weight.shape[1],
      owns: [source, target, weight, bias, allHeads],
      forward(x, givenGraph) {
        const graph = addSelfLoops ? givenGraph.withSelfLoops().graph : givenGraph;
        const h = engine.linear(x, weight);
        const scores = engine.edgeApply(graph, engine.linear(h, source), engine.linear(h, target), { op: "add" });
        const shares = engine.edgeSoftmax(graph, engine.activate(scores, { activation: "leakyRelu", slope }));
        const edge = shares.reshape([graph.numEdges, heads, 1]);
        const sums = engine.aggregate(graph, h.reshape([graph.numSrc, heads, channels]), { edge });
        const merged = allHeads ? engine.segmentReduce(sums, allHeads, { axis: 1, reduce: "mean" }) : sums;
        return addBias(engine, merged.reshape([graph.numDst, outputs]), bias);
      },
    };
  });
}

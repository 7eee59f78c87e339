import type { Engine, Graph } from "../core/index.js";
import { checkOptions, failing } from "./check.js";
import { makeLayer, type WeightedLayer } from "./layer.js";
import type { Floats } from "./parameters.js";
import type { Weights } from "./safetensors.js";

const fail = failing("gcnConv");

/**
 * PyG's GCNConv. `normalize` defaults to true, and `addSelfLoops` to `normalize`.
 * As in PyG, `improved` gives added loops a weight of 2 only when `forward` is given edge weights.
 */
export function gcnConv(
  engine: Engine,
  weights: Weights,
  prefix: string,
  options?: { normalize?: boolean; addSelfLoops?: boolean; improved?: boolean },
): WeightedLayer {
  const given = checkOptions(fail, options, { normalize: "boolean", addSelfLoops: "boolean", improved: "boolean" });
  const { normalize = true, addSelfLoops = normalize, improved = false } = given;
  if (addSelfLoops && !normalize) fail("BAD_ARGUMENT", "addSelfLoops needs normalize");

  function looped(graph: Graph, edge: Floats | undefined): [Graph, Floats | undefined] {
    const { graph: withLoops, edgeMap } = graph.withSelfLoops();
    return [withLoops, edge && engine.gather(edge, edgeMap, { bounds: "skip", fill: improved ? 2 : 1 })];
  }

  return makeLayer(fail, engine, weights, prefix, (parameters) => {
    const weight = parameters.required("lin.weight", ["outputs", "inputs"]);
    const [outputs, inputs] = weight.shape as [number, number];
    const bias = parameters.optional("bias", [outputs]);
    return {
      inputs,
      usesDestinations: normalize,
      takesEdgeWeight: true,
      owns: [weight, bias],
      forward([x], givenGraph, givenWeights) {
        const [graph, raw] = addSelfLoops ? looped(givenGraph, givenWeights) : [givenGraph, givenWeights];
        const edge = normalize ? engine.edgeNormalize(graph, raw ?? null, { by: "symmetric" }) : raw;
        return engine.aggregate(graph, engine.linear(x, weight), { edge, bias });
      },
    };
  });
}

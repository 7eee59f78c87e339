import type { Engine } from "../core/index.js";
import { checkOptions, failing } from "./check.js";
import { type BipartiteLayer, makeLayer } from "./layer.js";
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

/**
 * PyG's GATConv. The defaults are `concat`, `addSelfLoops` and a `negativeSlope` of 0.2; the weights give the heads.
 * On a bipartite graph `addSelfLoops` must be false.
 */
export function gatConv(
  engine: Engine,
  weights: Weights,
  prefix: string,
  options?: { concat?: boolean; negativeSlope?: number; addSelfLoops?: boolean },
): BipartiteLayer {
  const given = checkOptions(fail, options, { concat: "boolean", negativeSlope: "number", addSelfLoops: "boolean" });
  const { concat = true, negativeSlope = 0.2, addSelfLoops = true } = given;

  return makeLayer(fail, engine, weights, prefix, (parameters) => {
    const attention = parameters.required("att_src", [1, "heads", "channels"]);
    const [, heads, channels] = attention.shape as [number, number, number];
    const outputs = concat ? heads * channels : channels;
    const source = blockDiagonal(engine, attention);
    const target = blockDiagonal(engine, parameters.required("att_dst", [1, heads, channels]));
    // `lin_src` and `lin_dst` are those of a layer with two input sizes. PyG 2.0 to 2.4 always had both, tied.
    const isSplit = parameters.has("lin_src.weight") || parameters.has("lin_dst.weight");
    const matrix = (name: string): Floats => parameters.required(`${name}.weight`, [heads * channels, "inputs"]);
    const weight = matrix(isSplit ? "lin_src" : "lin");
    const targetWeight = isSplit ? matrix("lin_dst") : weight;
    const bias = parameters.optional("bias", [outputs]);
    const allHeads = concat || heads === 1 ? undefined : engine.index([0, heads]);
    // `attend` adds the bias, unless the heads are averaged first.
    const headBias = allHeads ? undefined : bias?.reshape([heads, channels]);
    return {
      inputs: weight.shape[1],
      destinationInputs: targetWeight.shape[1],
      usesDestinations: true,
      takesPair: true,
      owns: [source, target, weight, targetWeight, bias, headBias, allHeads],
      forward([x, own], givenGraph) {
        if (addSelfLoops && givenGraph.isBipartite)
          fail("BAD_ARGUMENT", "graph is bipartite, so addSelfLoops must be false");
        const graph = addSelfLoops ? givenGraph.withSelfLoops().graph : givenGraph;
        const h = engine.linear(x, weight);
        const hOwn = own === x && targetWeight === weight ? h : engine.linear(own, targetWeight);
        const sums = engine.attend(graph, h.reshape([graph.numSrc, heads, channels]), {
          source: engine.linear(h, source),
          target: engine.linear(hOwn, target),
          negativeSlope,
          bias: headBias,
        });
        if (!allHeads) return sums.reshape([graph.numDst, outputs]);
        const mean = engine.segmentReduce(sums, allHeads, { axis: 1, reduce: "mean" }).reshape([graph.numDst, outputs]);
        return bias ? engine.elementwise(mean, bias, { op: "add" }) : mean;
      },
    };
  });
}

import type { Engine } from "../core/index.js";
import { checkOptions, failing } from "./check.js";
import { type BipartiteLayer, makeLayer } from "./layer.js";
import type { Weights } from "./safetensors.js";

const fail = failing("sageConv");

/** PyG's SAGEConv. `aggr` defaults to "mean". */
export function sageConv(
  engine: Engine,
  weights: Weights,
  prefix: string,
  options?: { aggr?: "mean" | "sum" | "max" },
): BipartiteLayer {
  const { aggr: reduce = "mean" } = checkOptions(fail, options, { aggr: ["mean", "sum", "max"] });

  return makeLayer(fail, engine, weights, prefix, (parameters) => {
    const weight = parameters.required("lin_l.weight", ["outputs", "inputs"]);
    const [outputs, inputs] = weight.shape as [number, number];
    const bias = parameters.optional("lin_l.bias", [outputs]);
    const root = parameters.optional("lin_r.weight", [outputs, "inputs"]);
    // A sum or a mean commutes with the linear map, so it can run on whichever side is narrower.
    const projectFirst = reduce !== "max" && outputs < inputs;
    return {
      inputs,
      destinationInputs: root?.shape[1] ?? "inputs",
      usesDestinations: root !== undefined,
      takesPair: true,
      owns: [weight, bias, root],
      forward([x, own], graph) {
        const neighbours = projectFirst
          ? engine.aggregate(graph, engine.linear(x, weight), { reduce, bias })
          : engine.linear(engine.aggregate(graph, x, { reduce }), weight, { bias });
        return root ? engine.elementwise(neighbours, engine.linear(own, root), { op: "add" }) : neighbours;
      },
    };
  });
}

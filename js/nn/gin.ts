import type { Engine, Tensor } from "../core/index.js";
import { show } from "../core/show.js";
import { checkOptions, checkShape, failing, hasMethod } from "./check.js";
import { type BipartiteLayer, makeLayer } from "./layer.js";
import type { Floats } from "./parameters.js";
import type { Weights } from "./safetensors.js";

const fail = failing("ginConv");

/**
 * PyG's GINConv. `nn` is the layer's network, such as two `engine.linear` calls; the entries under `prefix.nn` are the
 * caller's. It runs inside a scope, so it need not dispose of what it makes.
 */
export function ginConv(
  engine: Engine,
  weights: Weights,
  prefix: string,
  options: { nn: (h: Tensor<"float32">) => Tensor },
): BipartiteLayer {
  const nn = checkOptions(fail, options, { nn: "function" }).nn ?? fail("BAD_ARGUMENT", "the option nn is required");

  return makeLayer(fail, engine, weights, prefix, (parameters) => {
    const selfWeight = engine.elementwise(parameters.required("eps", [1]), 1, { op: "add" });
    parameters.leave("nn");
    return {
      usesDestinations: true,
      takesPair: true,
      owns: [selfWeight],
      forward([x, destinations], graph) {
        checkShape(fail, "x[1]", destinations.shape, [graph.numDst, x.shape[1] as number]);
        const own = engine.elementwise(destinations, selfWeight, { op: "mul" });
        const result = nn(engine.elementwise(engine.aggregate(graph, x), own, { op: "add" }));
        if (!hasMethod(result, "read")) fail("BAD_ARGUMENT", `nn returned ${show(result)}, expected a Tensor`);
        if (result.dtype !== "float32") fail("UNSUPPORTED_DTYPE", `nn returned ${result.dtype}, expected float32`);
        return result as Floats;
      },
    };
  });
}

import type { Engine, Tensor } from "../core/index.js";
import { checkOptions, failing, hasMethod, show } from "./check.js";
import { type Layer, makeLayer } from "./layer.js";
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
): Layer {
  const nn = checkOptions(fail, options, { nn: "function" }).nn ?? fail("BAD_ARGUMENT", "the option nn is required");

  return makeLayer(fail, engine, weights, prefix, (parameters) => {
    const selfWeight = engine.elementwise(parameters.required("eps", [1]), 1, { op: "add" });
    parameters.leave("nn");
    return {
      owns: [selfWeight],
      forward(x, graph) {
        const own = engine.elementwise(x, selfWeight, { op: "mul" });
        const result = nn(engine.elementwise(engine.aggregate(graph, x), own, { op: "add" }));
        if (!hasMethod(result, "read")) fail("BAD_ARGUMENT", `nn returned ${show(result)}, expected a Tensor`);
        if (result.dtype !== "float32") fail("UNSUPPORTED_DTYPE", `nn returned ${result.dtype}, expected float32`);
        return result as Floats;
      },
    };
  });
}

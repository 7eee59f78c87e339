// What every layer does alike: own its weights, check its inputs, and leave nothing behind but its result.
import type { Engine, Graph, HostInput, Input, Tensor } from "../core/index.js";
import type { Usable } from "../core/types/platform.js";
import { checkShape, type Fail, hasMethod, reading, show } from "./check.js";
import { type Floats, Parameters } from "./parameters.js";
import type { Weights } from "./safetensors.js";

/**
 * A PyG layer in eval mode, built from the state_dict entries under `prefix` ("conv1"). Defaults are PyG's.
 * A state_dict does not record constructor options, so the caller repeats those; a bias or root weight that it lacks
 * is left out. Any other missing entry, or one under `prefix` that the layer would not use, is BAD_ARGUMENT.
 * A layer owns its weights and outlives any scope. `forward` leaves behind only its result.
 */
export interface Layer extends Usable {
  /** x is float32 [nodes, inputs]. */
  forward(x: Input, graph: Graph): Tensor<"float32">;
  dispose(): void;
}

export interface WeightedLayer extends Layer {
  /** x is float32 [nodes, inputs], and edgeWeight float32 [edges]. */
  forward(x: Input, graph: Graph, edgeWeight?: Input): Tensor<"float32">;
}

interface Design {
  /** The width of x, where the weights fix it. */
  inputs?: number;
  takesEdgeWeight?: boolean;
  /** The tensors that `forward` needs. */
  owns: (Tensor | undefined)[];
  forward(x: Floats, graph: Graph, edgeWeight?: Floats): Floats;
}

const DISPOSE = Symbol.dispose ?? Symbol.for("Symbol.dispose");

export const addBias = (engine: Engine, x: Floats, bias: Floats | undefined): Floats =>
  bias ? engine.elementwise(x, bias, { op: "add" }) : x;

export function makeLayer(
  fail: Fail,
  engine: Engine,
  weights: Weights,
  prefix: string,
  design: (parameters: Parameters) => Design,
): WeightedLayer {
  const parameters = reading(fail, () => {
    if (!hasMethod(engine, "scope")) fail("BAD_ARGUMENT", `engine is ${show(engine)}, expected an Engine`);
    return new Parameters(engine, weights, prefix, fail);
  });
  const {
    inputs = "inputs",
    takesEdgeWeight,
    owns,
    forward,
  } = engine.scope(() => {
    const made = reading(fail, () => design(parameters));
    parameters.checkAllUsed();
    for (const tensor of made.owns) if (tensor) engine.keep(tensor);
    return made;
  });
  let disposed = false;

  function floats(name: string, input: Input, shape: (number | string)[]): Floats {
    const tensor = reading(fail, () => hasMethod(input, "read"))
      ? (input as Tensor)
      : engine.tensor(input as HostInput);
    if (tensor.dtype !== "float32")
      fail("UNSUPPORTED_DTYPE", `${name} has dtype ${show(tensor.dtype)}, expected float32`);
    checkShape(fail, name, tensor.shape, shape);
    return tensor as Floats;
  }

  function dispose(): void {
    disposed = true;
    for (const tensor of owns) tensor?.dispose();
  }

  const layer = {
    forward(x: Input, graph: Graph, edgeWeight?: Input): Floats {
      if (disposed) fail("DISPOSED", "the layer has been disposed");
      if (!reading(fail, () => hasMethod(graph, "withSelfLoops")))
        fail("BAD_ARGUMENT", `graph is ${reading(fail, () => show(graph))}, expected what engine.graph returns`);
      const { numSrc, numDst, numEdges } = graph;
      if (numSrc !== numDst)
        fail("SHAPE_MISMATCH", `graph has ${numSrc} sources and ${numDst} destinations, expected one set of nodes`);
      if (edgeWeight != null && !takesEdgeWeight) fail("BAD_ARGUMENT", "this layer takes no edge weights");
      return engine.scope(() =>
        forward(
          floats("x", x, [numSrc, inputs]),
          graph,
          edgeWeight == null ? undefined : floats("edgeWeight", edgeWeight, [numEdges]),
        ),
      );
    },
    dispose,
  };
  return Object.assign(layer, { [DISPOSE]: dispose }) as unknown as WeightedLayer;
}

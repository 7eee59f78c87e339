// What every layer does alike: own its weights, check its inputs, and leave nothing behind but its result.
import { DISPOSE } from "../core/dispose.js";
import type { Engine, Graph, HostInput, Input, Tensor } from "../core/index.js";
import { show } from "../core/show.js";
import type { Usable } from "../core/types/platform.js";
import { checkShape, type Fail, hasMethod, reading } from "./check.js";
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

/** The features of a bipartite graph's source nodes, and of its destination nodes. */
type Pair = readonly [Tensor, Tensor];

export interface BipartiteLayer extends Layer {
  /** x is float32 [nodes, inputs]. For a bipartite graph it is a pair of Tensors, [sources, destinations]. */
  forward(x: Input | Pair, graph: Graph): Tensor<"float32">;
}

interface Design {
  /** The width of x, where the weights fix it. */
  inputs?: number;
  /** The width of the destinations' features, if that is not `inputs`. */
  destinationInputs?: number | string;
  /** Whether a node's result depends on its own features or degree, and not only on its neighbours'. */
  usesDestinations: boolean;
  takesPair?: boolean;
  takesEdgeWeight?: boolean;
  /** The tensors that `forward` needs. */
  owns: (Tensor | undefined)[];
  /** Without a pair, `x` is given twice. */
  forward(x: [sources: Floats, destinations: Floats], graph: Graph, edgeWeight?: Floats): Floats;
}

export function makeLayer(
  fail: Fail,
  engine: Engine,
  weights: Weights,
  prefix: string,
  design: (parameters: Parameters) => Design,
): WeightedLayer & BipartiteLayer {
  const parameters = reading(fail, () => {
    if (!hasMethod(engine, "scope")) fail("BAD_ARGUMENT", `engine is ${show(engine)}, expected an Engine`);
    return new Parameters(engine, weights, prefix, fail);
  });
  const {
    inputs = "inputs",
    destinationInputs = inputs,
    usesDestinations,
    takesPair,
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

  /** The features of the sources and of the destinations. One array serves as both only if they are the same nodes. */
  function sides(x: Input | Pair, { numSrc, numDst, isBipartite }: Graph): [Floats, Floats] {
    const pair = reading(fail, () => Array.isArray(x) && x.length === 2 && hasMethod(x[0], "read") && [x[0], x[1]]);
    if (pair) {
      if (!takesPair) fail("BAD_ARGUMENT", "this layer takes no pair of source and destination features");
      return [floats("x[0]", pair[0], [numSrc, inputs]), floats("x[1]", pair[1], [numDst, destinationInputs])];
    }
    const remedy = takesPair ? "give x as a pair of Tensors, [sources, destinations]" : "expected one set of nodes";
    if (numSrc !== numDst) fail("SHAPE_MISMATCH", `graph has ${numSrc} sources and ${numDst} destinations; ${remedy}`);
    if (isBipartite && usesDestinations) fail("BAD_ARGUMENT", `graph is bipartite; ${remedy}`);
    const both = floats("x", x as Input, [numSrc, inputs]);
    checkShape(fail, "x", both.shape, [numDst, destinationInputs]);
    return [both, both];
  }

  function dispose(): void {
    disposed = true;
    for (const tensor of owns) tensor?.dispose();
  }

  const layer = {
    forward(x: Input | Pair, graph: Graph, edgeWeight?: Input): Floats {
      if (disposed) fail("DISPOSED", "the layer has been disposed");
      if (!reading(fail, () => hasMethod(graph, "withSelfLoops")))
        fail("BAD_ARGUMENT", `graph is ${show(graph)}, expected what engine.graph returns`);
      if (edgeWeight != null && !takesEdgeWeight) fail("BAD_ARGUMENT", "this layer takes no edge weights");
      return engine.scope(() =>
        forward(
          sides(x, graph),
          graph,
          edgeWeight == null ? undefined : floats("edgeWeight", edgeWeight, [graph.numEdges]),
        ),
      );
    },
    dispose,
  };
  return Object.assign(layer, { [DISPOSE]: dispose }) as unknown as WeightedLayer & BipartiteLayer;
}

import { randomInt, randomLcg } from "d3-random";
import type { DType, Engine, Graph, Tensor, TypedArray } from "strew";
import type { Floats } from "./recipes";

/** The current graph, on the current engine. */
export interface Uploaded {
  engine: Engine;
  graph: Graph;
  edge: Floats | undefined;
}

/** A tensor's values. The read outlasts the tensor, so it can be started inside a scope and awaited after. */
export async function read<D extends DType>(tensor: Tensor<D>): Promise<TypedArray<D>> {
  return (await tensor.read()).data;
}

/** A whole number from 1 to 9 for each node. */
export function randomFeatures(numNodes: number, seed: number): Float32Array {
  const draw = randomInt.source(randomLcg(seed))(1, 10);
  return Float32Array.from({ length: numNodes }, draw);
}

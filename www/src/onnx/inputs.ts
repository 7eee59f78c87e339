// Finds numbers for each input of a model: in the graph, in the user's file, or at random.
import { randomLcg } from "d3-random";
import type { NDArray } from "strew";
import type { Weights } from "strew/nn";
import type { Port } from "strew/onnx";
import { count, quote, shapeText } from "../format";
import type { Edges } from "../graph/types";
import { type Fed, MAX_ELEMENTS } from "./job";

/** For a size that varies, and counts neither nodes nor edges. */
const FREE_SIZE = 8;

export interface Matched {
  inputs: (Fed & { array: NDArray })[];
  unused: string[];
  takesWeights: boolean;
}

const isEdgeIndex = ({ name, dtype, shape }: Port): boolean =>
  dtype.includes("int") && shape.length === 2 && (shape[0] === 2 || name === "edge_index");
const isEdgeWeight = ({ name, shape }: Port): boolean => /^edge_?weights?$/i.test(name) && shape.length === 1;

/** `port`'s shape on this graph. A size is undefined if it is free. A first size that varies counts nodes or edges. */
function sizesOf(port: Port, ports: readonly Port[], { numNodes, src }: Edges): (number | undefined)[] {
  const perEdge = new Set(ports.filter(isEdgeIndex).map(({ shape }) => shape[1]));
  const perNode = new Set(ports.map(({ shape }) => shape[0]));
  return port.shape.map((size, axis) => {
    if (typeof size === "number") return size;
    const named = size !== "?";
    if ((named && perEdge.has(size)) || (axis === 0 && /^edge/i.test(port.name))) return src.length;
    return axis === 0 || (named && perNode.has(size)) ? numNodes : undefined;
  });
}

function fits({ shape, dtype }: NDArray, port: Port, sizes: (number | undefined)[]): boolean {
  const sameKind = dtype.includes("float") === port.dtype.includes("float");
  return (
    sameKind && shape.length === sizes.length && sizes.every((size, axis) => (size ?? shape[axis]) === shape[axis])
  );
}

function madeUp({ name, dtype }: Port, shape: number[], random: () => number): [NDArray, string] {
  const length = shape.reduce((product, size) => product * size, 1);
  if (length > MAX_ELEMENTS) {
    throw new Error(
      `The input ${quote(name)} is ${shapeText(shape)}, and the page makes up at most ${count(MAX_ELEMENTS, "number")}.`,
    );
  }
  if (dtype.includes("float"))
    return [{ dtype: "float32", shape, data: new Float32Array(length).map(random) }, "random, from 0 to 1"];
  if (name === "batch") return [{ dtype: "int32", shape, data: new Int32Array(length) }, "zeros: there is one graph"];
  return [{ dtype: "int32", shape, data: new Int32Array(length).map(() => 2 * random()) }, "random, 0 or 1"];
}

function fromGraph(port: Port, { src, dst, weights }: Edges): [NDArray, string] | undefined {
  if (isEdgeWeight(port) && weights)
    return [{ dtype: "float32", shape: [src.length], data: weights }, "the graph's weights"];
  if (!isEdgeIndex(port)) return undefined;
  const data = new Int32Array(2 * src.length);
  data.set(src);
  data.set(dst, src.length);
  return [{ dtype: "int32", shape: [2, src.length], data }, "the graph"];
}

/**
 * `arcs` are directed. A tensor of the file goes to the input of its name if it fits, and one of another name to the
 * only input that it fits, if no other tensor does.
 */
export function matchInputs(
  ports: readonly Port[],
  arcs: Edges,
  seed: number,
  tensors: Weights,
  fileName = "",
): Matched {
  const random = randomLcg(seed);
  const fitting = (port: Port, names: string[]): string[] =>
    isEdgeIndex(port) ? [] : names.filter((name) => fits(tensors[name] as NDArray, port, sizesOf(port, ports, arcs)));
  const names = Object.keys(tensors);
  const strays = names.filter((name) => !ports.some((port) => port.name === name));
  const open = ports.filter((port) => !names.includes(port.name));
  const tensorFor = (port: Port): string | undefined => {
    if (!open.includes(port)) return fitting(port, [port.name])[0];
    const found = fitting(port, strays);
    return found.length === 1 && open.every((other) => other === port || fitting(other, found).length === 0)
      ? found[0]
      : undefined;
  };

  const inputs = ports.map((port) => {
    const [name, shape] = [tensorFor(port), sizesOf(port, ports, arcs).map((size) => size ?? FREE_SIZE)];
    const [array, origin] =
      name === undefined
        ? (fromGraph(port, arcs) ?? madeUp(port, shape, random))
        : [tensors[name] as NDArray, `${name} in ${fileName}`];
    return { name: port.name, shape: array.shape, origin, array };
  });
  const used = ports.map(tensorFor);
  return {
    inputs,
    unused: names
      .filter((name) => !used.includes(name))
      .map((name) => `${name} ${shapeText(tensors[name]?.shape ?? [])}`),
    takesWeights: ports.some((port, i) => isEdgeWeight(port) && used[i] === undefined),
  };
}

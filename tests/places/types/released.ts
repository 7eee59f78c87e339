// A program that compiled against strew 0.1.0. It must go on compiling as it is: add to it, but change nothing.
import {
  type Activation,
  type AggregateOptions,
  aggregateHeteroArg,
  createEngine,
  type DType,
  type Engine,
  type Graph,
  gather,
  type NDArray,
  type Reduce,
  type ScatterOptions,
  scatter,
  scatterArg,
  type Tensor,
  type TypedArray,
  type Winners,
} from "strew";
import { gatConv, gcnConv, ginConv, type Layer, readSafetensors, sageConv, type Weights } from "strew/nn";

const engine: Engine = await createEngine({ backend: "wasm", threads: 2 });
const graph: Graph = engine.graph({ src: [0], dst: [1], numNodes: 2 });
const x: Tensor<"float32"> = engine.tensor([1, 2]);

// Arrays on any buffer, as inputs, as NDArrays and as the target of a read.
const shared: Float32Array<ArrayBufferLike> = new Float32Array(new SharedArrayBuffer(8));
const own: NDArray<"float32"> = { data: shared, shape: [2], dtype: "float32" };
export const held: TypedArray<"float32"> = shared;
export const intoShared: NDArray<"float32"> = await x.read(shared);
export const maybeInto = (out?: Float32Array): Promise<NDArray<"float32">> => x.read(out);
export const out: Parameters<typeof x.read>[0] = shared;
export const reading: Awaited<ReturnType<typeof x.read>> = own;

// Results, under the names that they had.
export const sums: NDArray<"float32"> = await scatter(own, [0, 0]);
export const values: Float32Array = (await gather(sums, [0])).data;
export const best: Winners<NDArray<"float64">, NDArray<"int32">> = await scatterArg(new Float64Array(1), [0], {
  reduce: "max",
});
export const relations: Record<string, Winners<NDArray>> = await aggregateHeteroArg([], {}, { reduce: "min" });
export const anyTensor: Tensor = x;
export const anyArray: NDArray = await anyTensor.read();

// Code that is generic in the dtype.
export const readOf = <D extends DType>(tensor: Tensor<D>): Promise<NDArray<D>> => tensor.read();
export const dataOf = async <D extends DType>(tensor: Tensor<D>): Promise<TypedArray<D>> => (await tensor.read()).data;
export const widen = <D extends DType>(tensor: Tensor<D>): Tensor => tensor;
export const dtypeOf = <D extends DType>(array: NDArray<D>): D => array.dtype;
export const inferred: "int8" = dtypeOf(await gather(new Int8Array(1), [0]));

// Options that are built apart from their call.
const reduce: Reduce = "logsumexp";
const activation: Activation = "leakyRelu";
const scattering: ScatterOptions = { reduce, bounds: "skip", size: 2 };
const aggregating: AggregateOptions = { reduce: "max", combine: "div", nan: "ignore" };
export const scattered: Tensor = engine.scatter(x, [0, 1], scattering);
export const hop: Tensor<"float32"> = engine.activate(engine.aggregate(graph, x, aggregating), { activation });

// Layers, and one of the program's own.
const weights: Weights = { ...readSafetensors(new ArrayBuffer(0)), extra: own };
export const layers: Layer[] = [
  gcnConv(engine, weights, "a"),
  sageConv(engine, weights, "b", { aggr: "max" }),
  gatConv(engine, weights, "c"),
  ginConv(engine, weights, "d", { nn: (h) => h }),
  { forward: () => x, dispose() {} },
];
export let swapped = sageConv(engine, weights, "b");
swapped = layers[0] as Layer;
swapped = gcnConv(engine, weights, "a");
export const logits: Tensor<"float32"> = swapped.forward([[1], [2]], graph);

// Arithmetic gives float32, whatever is known of its inputs' dtypes.
export const doubled = <D extends DType>(tensor: Tensor<D>): Tensor<"float32"> =>
  engine.elementwise(tensor, anyArray, { op: "mul" });

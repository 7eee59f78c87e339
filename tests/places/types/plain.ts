// Compiles with the ES2022 library alone: no DOM, WebGPU, Node or disposable typings.
import {
  aggregate,
  cast,
  createEngine,
  gather,
  type NDArray,
  StrewError,
  scatter,
  scatterArg,
  type Tensor,
} from "strew";
import { gcnConv, ginConv, type Layer, readSafetensors } from "strew/nn";

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & A ? false : true) : false;
/** `typeOf(value).is<T>(true)` compiles only if the value's type is exactly T. */
declare function typeOf<A>(value: A): { is<B>(proof: Same<A, B>): void };

const spec = { src: [0], dst: [1], numNodes: 2 };
typeOf((await scatter(new Float32Array(1), [0])).data).is<Float32Array<ArrayBuffer>>(true);
typeOf((await gather(new BigInt64Array(1), [0])).data).is<BigInt64Array<ArrayBuffer>>(true);
typeOf((await gather(new Uint8ClampedArray(1), [0])).dtype).is<"uint8">(true);
typeOf((await scatter([1], [0])).dtype).is<"float32">(true);
typeOf((await scatter([1], [0], { base: new Int16Array(1) })).dtype).is<"int16">(true);
typeOf((await gather({ data: new Uint16Array(1), dtype: "float16" }, [0])).dtype).is<"float16">(true);
typeOf((await gather({ data: new Int8Array(1), shape: [1] }, [0])).dtype).is<"int8">(true);
typeOf((await gather({ data: new Uint8Array(1), dims: [1], type: "bool" }, [0])).dtype).is<"bool">(true);
typeOf((await aggregate(spec, null, { edge: new Float64Array(1) })).dtype).is<"float64">(true);
typeOf((await scatterArg(new Float64Array(1), [0], { reduce: "max" })).arg.data).is<Int32Array<ArrayBuffer>>(true);
typeOf((await cast([1], "bfloat16")).data).is<Uint16Array<ArrayBuffer>>(true);

const engine = await createEngine({ locateFile: (name) => `/assets/${name}` });
const graph = engine.graph(spec);
const x = engine.tensor([1, 2]);
typeOf(x).is<Tensor<"float32">>(true);
typeOf(engine.index([0]).dtype).is<"int32">(true);
typeOf(engine.tensor([1], { dtype: "bool" }).dtype).is<"bool">(true);
typeOf(engine.scope(() => engine.aggregate(graph, x)).dtype).is<"float32">(true);
typeOf(engine.sort(new Int16Array(1)).values).is<Tensor<"int16">>(true);
typeOf(engine.unique([1]).values).is<Tensor<"int32">>(true);
typeOf(engine.unique(new BigInt64Array(1)).count).is<Tensor<"int32">>(true);
typeOf(engine.nearest(x, { k: 1, queries: x }).distance).is<Tensor<"float32">>(true);
const mask = x.gt(1);
typeOf(mask.sum()).is<Tensor<"int32">>(true);
typeOf(mask.mean({ axis: 0 })).is<Tensor<"float32">>(true);
typeOf(mask.max()).is<Tensor<"bool">>(true);
typeOf(mask.sum({ dtype: "int64" })).is<Tensor<"int64">>(true);
typeOf(mask.scatter([0, 0])).is<Tensor<"int32">>(true);
typeOf(mask.scatter([0, 0], { base: mask })).is<Tensor<"bool">>(true);
typeOf(engine.scatter(new Uint8Array(1), [0], { reduce: "min" })).is<Tensor<"uint8">>(true);
typeOf(engine.segmentReduce(new Uint32Array(1), [0, 1])).is<Tensor<"uint32">>(true);
typeOf(engine.aggregate(graph, new Int32Array(2), { reduce: "mean" })).is<Tensor<"float32">>(true);
typeOf(engine.scan(new Int32Array(2), { dtype: "float32" })).is<Tensor<"float32">>(true);
typeOf((await scatter(new Int16Array(1), [0], { reduce: "mean", dtype: "int16" })).dtype).is<"int16">(true);
const relation = { graph, srcType: "a", dstType: "a" };
const mixed = engine.aggregateHetero(
  [
    { ...relation, edge: x },
    { ...relation, edge: [1] },
  ],
  null,
);
typeOf(mixed).is<Record<string, Tensor<"float32">>>(true);

typeOf((await x.read()).data).is<Float32Array<ArrayBuffer>>(true);
typeOf((await x.read(new Float32Array(2))).data).is<Float32Array<ArrayBufferLike>>(true);
typeOf(graph.isBipartite).is<boolean>(true);

export const anyTensor: Tensor = x;
export const anyArray: NDArray = await engine.gather(anyTensor, [0]).read();
export const isLost = (error: unknown) => error instanceof StrewError && error.code === "DEVICE_LOST";

const weights = readSafetensors(new ArrayBuffer(0));
export const layer: Layer = ginConv(engine, weights, "conv1", { nn: (h) => h });
typeOf(gcnConv(engine, weights, "conv1").forward(x, graph, [1])).is<Tensor<"float32">>(true);
typeOf(ginConv(engine, weights, "conv1", { nn: (h) => h }).forward([x, x], graph)).is<Tensor<"float32">>(true);

// @ts-expect-error: the top-level functions take no Tensor.
await gather(x, [0]);
// @ts-expect-error: there is no such reduction.
await scatter([1], [0], { reduce: "median" });
// @ts-expect-error: `out` must be of the tensor's class.
await x.read(new Int32Array(2));

// Formulas keep their dtype, and tests give bool.
const counts = engine.arange(3);
typeOf(x.sub(x.mean()).pow(2).sum()).is<Tensor<"float32">>(true);
typeOf(counts.mod(2).eq(0).not().dtype).is<"bool">(true);
typeOf(engine.where(counts.gt(1), counts, 0).transpose().dtype).is<"int32">(true);
typeOf(engine.elementwise(2, counts, { op: "mul" }).dtype).is<"int32">(true);
typeOf(engine.elementwise(new Float64Array(1), 2, { op: "pow" }).dtype).is<"float64">(true);
typeOf(engine.elementwise(anyTensor, 2, { op: "add" }).dtype).is<"float32">(true);
typeOf(engine.elementwise(JSON.parse("1"), 2, { op: "add" }).dtype).is<"float32">(true);
typeOf(engine.elementwise(counts, 2, { op: "lt" }).dtype).is<"bool">(true);
typeOf(engine.unary(x, { op: "isNaN" }).dtype).is<"bool">(true);
typeOf(engine.concat([counts, [1, 2]]).dtype).is<"int32">(true);
typeOf(engine.reduceArg(x, { reduce: "max" }).arg.dtype).is<"int32">(true);
typeOf(engine.full([2], 1).dtype).is<"float32">(true);
typeOf(await engine.full([], 1, { dtype: "int64" }).item()).is<bigint>(true);
typeOf(await x.argmax().item()).is<number>(true);
// @ts-expect-error: a method's name is its reduction.
x.sum({ reduce: "max" });

// A method that would throw for dtypes that are known does not compile. One whose dtypes are not known does.
// @ts-expect-error: the tensor is float32, and this is int32.
x.add(counts);
// @ts-expect-error: the same, for a typed array.
x.lt(new Int32Array(1));
// @ts-expect-error: div does not take int32.
counts.div(2);
// @ts-expect-error: nor does sqrt.
counts.sqrt();
// @ts-expect-error: add does not take bool.
counts.gt(1).add(1);
anyTensor.div(2).add(x).mul(anyTensor).add(new Float32Array(1));
export const scaled = <D extends Tensor["dtype"]>(a: Tensor<D>, b: Tensor<D>): Tensor<D> => a.mul(b).div(2).sqrt();
export const added = <T extends Tensor>(a: T) => x.add(a);

// The type names that the package exports.
export type { DType, HostInput, Input, Layout, NDArray, ResultArray, Tensor, TypedArray } from "./data.js";
export type { Engine, EngineOptions, Step } from "./engine.js";
export type { Graph, GraphInput, GraphSource, GraphSpec } from "./graph.js";
export type { Methods } from "./methods.js";
export type { Ops } from "./ops.js";
export type * from "./options.js";
export type * from "./order.js";

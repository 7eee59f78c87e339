// Engines, and the codes of the errors that they raise.

import type { Url, Usable, WebGpu, WebGpuBuffer, WebGpuDevice } from "../../shared/platform.js";
import type { CodeName, DistributionName } from "../generated/names.js";
import type { DType, DTypeOf, HostInput, Input, Layout, Tensor } from "./data.js";
import type { Graph, GraphSource } from "./graph.js";
import type { Ops } from "./ops.js";
import type { NearestOptions } from "./order.js";

export interface EngineOptions {
  /**
   * "auto" (default) takes WebGPU on a hardware adapter, else wasm. "webgpu" takes a software adapter too.
   * WebGPU has no float64: only a "wasm" engine does more with it than gather, expand, replace, `where`, the moves and a
   * cast to float32, or takes int64 in a formula. An "auto" engine refuses on every machine, so that code does not pass
   * its tests and then fail on a user's GPU.
   */
  backend?: "auto" | "webgpu" | "wasm";
  /** wasm threads, counting the caller's. "auto" (default) uses the cores. Without shared memory there is 1, whatever is asked. */
  threads?: "auto" | number;
  /** False runs each op by itself at its call, in a scope too: to tell whether fusion is at fault. True by default. */
  fuse?: boolean;
  /**
   * The caller's own device, such as a renderer's. It implies "webgpu", even on a software adapter. strew keeps to its
   * limits, leaves its error scopes and listeners alone, and never destroys it.
   */
  device?: WebGpuDevice;
  /** In place of `navigator.gpu`, such as `create([])` from the npm package `webgpu` in Node. No global is needed. */
  gpu?: WebGpu;
  /** Where the .wasm files are, for hosts that move them. */
  locateFile?: (name: string) => string | Url;
}

/**
 * Works in pages and workers alike. Engines are independent: each has its own device, unless it is given one.
 * GPU work is submitted before control returns to the event loop.
 */
export interface Engine extends Ops, Usable {
  readonly backend: "webgpu" | "wasm";
  readonly threads: number;
  /** Why "auto" passed over WebGPU, or null. */
  readonly fallbackReason: string | null;
  /** Why a wasm engine has one thread where more were asked for, or where "auto" found more cores; else null. */
  readonly threadsReason: string | null;
  readonly device: WebGpuDevice | null;
  /** Copies an input to the engine. */
  tensor<X extends HostInput>(input: X, options?: { shape?: readonly number[]; dtype?: undefined }): Tensor<DTypeOf<X>>;
  /** Copies an input to the engine, reading a typed array's bits as `dtype` or converting plain numbers to it. */
  tensor<D extends DType>(input: HostInput, options?: { shape?: readonly number[]; dtype?: D }): Tensor<D>;
  /** As `tensor`, for an index or offsets: plain numbers become int32. */
  index<X extends HostInput>(input: X): Tensor<DTypeOf<X, "int32">>;
  /** Copies, on the GPU, from a buffer made on `device`. It needs COPY_SRC, or with `byteStride` STORAGE. */
  fromBuffer<D extends DType>(
    buffer: WebGpuBuffer,
    options: { shape: readonly number[]; dtype: D } & Layout,
  ): Tensor<D>;
  /** `value` in every place, with no upload. The default dtype is float32. */
  full(shape: readonly number[], value: number | bigint, options?: { dtype?: "float32" }): Tensor<"float32">;
  full<D extends DType>(shape: readonly number[], value: number | bigint, options?: { dtype?: D }): Tensor<D>;
  /** 0 to count - 1, with no upload. */
  arange(count: number): Tensor<"int32">;
  /** A function of `seed` (0 to 2³² - 1) and position. "uniform", the default, is in [0, 1), with the same bits on both back ends. */
  random(shape: readonly number[], options: { seed: number; distribution?: DistributionName }): Tensor<"float32">;
  /** Checks the edges and copies them in. They are sorted once, when an op first needs that. */
  graph(spec: GraphSource): Graph;
  /**
   * The graph from each query's neighbours to it, with no padding edge, so that per-edge work is done on real edges only.
   * It takes `nearest`'s options, and needs `k`, `radius` or both. With `radius` alone a query may have any number of
   * neighbours. Edges are in order of query, nearest first. With `queries` it is bipartite. On WebGPU it reads back one number.
   */
  neighborGraph(points: Input, options: Partial<NearestOptions>): Promise<Graph>;
  /**
   * Runs `body`, then disposes the tensors and graphs made in it, except those kept or found in its result (through
   * arrays, Maps and plain objects). A throw disposes all but the kept. A body that returns a promise is BAD_ARGUMENT.
   */
  scope<T>(body: () => T): T;
  /** Runs `body` as a scope, and tells what ran: a step for each kernel, in order. `console.table(steps)` reads well. */
  explain<T>(body: () => T): { result: T; steps: Step[] };
  /** Lets a handle outlive the scopes around it. */
  keep<T extends Tensor | Graph>(handle: T): T;
  /** Resolves once all work so far is done. Rejects, once, with a fault that the GPU met; always, after device loss. */
  sync(): Promise<void>;
  /**
   * `tensors` counts live Tensor handles. `bytes` is held by live tensors and graphs; `pooledBytes` is free for reuse.
   * `peakBytes` is the most that `bytes` and working arrays have come to since the last call of `memory`.
   */
  memory(): { tensors: number; bytes: number; pooledBytes: number; peakBytes: number };
  dispose(): void;
}

/** One kernel that has run. */
export interface Step {
  /** Its name, which is "fused" for several ops that ran as one. */
  kernel: string;
  /** The caller's ops that it does the work of. */
  ops: string[];
  /** The shapes of the arrays that it writes, and their size together. */
  shapes: number[][];
  bytes: number;
}

/** The `code` of a StrewError. */
export type ErrorCode = CodeName | "BAD_FILE";

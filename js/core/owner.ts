// The JavaScript side of an engine: it calls the Rust side, and answers what that asks (src/web/owner.rs).

import { CLASSES, DTYPE_OF_CLASS, tagOf } from "../shared/dtypes.js";
import { keysOf } from "../shared/fields.js";
import type { StandIn } from "./device.js";
import { StrewError } from "./error.js";
import { DTYPES, Kind } from "./generated/names.js";
import { Graph, type Handle, isHandle, type Keeper, keeperOf, slotOf, Tensor } from "./handles.js";
import type { Inside } from "./inside.js";
import { Lifetimes } from "./lifetimes.js";
import type { CpuCore, GpuCore, Runtime } from "./load.js";
import { flatten } from "./plain.js";
import { type Guard, proveRoom } from "./stack.js";
import type { DType, ErrorCode, TypedArray } from "./types/index.js";

type Core = CpuCore | GpuCore;

/** Their contents are not fields, so reading them as plain objects would find nothing and say nothing. */
const OPAQUE = /^(Map|Set|Promise|Date|String|Number|Boolean|(Shared)?ArrayBuffer)$/;

export class Owner implements Keeper, Inside {
  readonly core: Core;
  readonly lifetimes: Lifetimes;
  readonly originals: Inside["originals"] = new WeakMap();
  readonly #ops: Runtime["ops"];
  readonly #guard: Guard;
  /** Present on WebGPU. */
  readonly gpu: StandIn | undefined;
  #isInScope = false;
  #isFlushDue = false;
  #isClosed = false;

  constructor(runtime: Runtime, core: Core, gpu?: StandIn) {
    this.core = core;
    this.lifetimes = new Lifetimes((slot) => core.release(slot));
    this.#ops = runtime.ops;
    this.#guard = runtime.guard;
    this.gpu = gpu;
  }

  /** The Rust side, for something that needs the engine to be alive and may give the GPU work. */
  use(op: string): Core {
    proveRoom(false);
    if (this.#isClosed) throw new StrewError("DISPOSED", `${op}: the engine is disposed`);
    if (this.gpu && !this.#isFlushDue) {
      queueMicrotask(() => {
        this.#isFlushDue = false;
        (this.core as GpuCore).flush();
      });
      this.#isFlushDue = true;
    }
    return this.core;
  }

  /** As `use`, for a call that reads a caller's arguments. */
  enter<T>(op: string, call: (core: Core) => T): T {
    const core = this.use(op);
    return this.#guard(() => call(core));
  }

  /** As `enter`, for a call that only a WebGPU engine has. */
  enterGpu<T>(op: string, call: (core: GpuCore) => T): T {
    return this.enter(op, (core) => {
      if (!this.gpu) throw new StrewError("BAD_ARGUMENT", `${op}: this engine runs on wasm, and has no GPU buffers`);
      return call(core as GpuCore);
    });
  }

  call<T>(op: string, a?: unknown, b?: unknown, c?: unknown, d?: unknown): T {
    return this.enter(op, (core) => core.call(this, this.#ops.get(op) as number, a, b, c, d));
  }

  /** For an op that gives a promise of a handle, which belongs to no scope. */
  async callAndWait(op: string, a: unknown, b: unknown): Promise<unknown> {
    const [pending] = this.lifetimes.collect(() => this.call<Promise<unknown>>(op, a, b));
    const result = await (this.gpu?.wait(pending) ?? pending);
    // The engine may have been disposed meanwhile, and what the op has done since must be submitted.
    this.use(op);
    return result;
  }

  leave(call: (core: Core) => void): void {
    proveRoom(true);
    this.#guard(() => call(this.core));
  }

  /** The outermost scope has its ops recorded, and runs them once its handles have been disposed. */
  scope<T>(body: () => T): T {
    const core = this.use("scope");
    if (this.#isInScope) return this.lifetimes.scope(body);
    core.open_scope();
    this.#isInScope = true;
    return this.lifetimes.scope(body, () => {
      this.#isInScope = false;
      this.leave((core) => core.close_scope(this));
    });
  }

  explain<T>(body: () => T): { result: T; steps: unknown } {
    if (typeof body !== "function") throw new StrewError("BAD_ARGUMENT", "explain: body must be a function");
    const start = this.enter("explain", (core) => core.open_log());
    const told = { steps: undefined } as { result: T; steps: unknown };
    try {
      told.result = this.scope(body);
    } finally {
      this.leave((core) => {
        told.steps = core.close_log(start);
      });
    }
    return told;
  }

  /** Only an engine on wasm has this. */
  cost(op: string, [a, b, c]: unknown[]): { isDense: boolean; work: number; bytes: number } | undefined {
    return this.enter(op, (core) => (core as CpuCore).cost(this, this.#ops.get(op) as number, a, b, c));
  }

  read(tensor: Handle, out: unknown): TypedArray | Promise<TypedArray> {
    return this.enter("read", (core) => {
      const values = core.read(this, tensor, out);
      return this.gpu?.wait(values) ?? values;
    });
  }

  async sync(): Promise<void> {
    const synced = this.enter("sync", (core) => core.sync(this));
    await (this.gpu?.wait(synced) ?? synced);
  }

  copyTo(tensor: Handle, buffer: unknown, at: unknown): void {
    this.enterGpu("copyTo", (core) => core.copy_to(this, tensor, buffer, at));
  }

  memory(): unknown {
    proveRoom(true);
    return this.core.memory();
  }

  release(handle: Handle, slot: number): void {
    proveRoom(true);
    this.lifetimes.remove(handle);
    this.core.release(slot);
  }

  close(): void {
    proveRoom(true);
    if (this.#isClosed) return;
    this.core.close();
    this.gpu?.close();
    this.#isClosed = true;
  }

  // What Rust calls.

  kindOf(value: unknown): number {
    if (value === undefined || value === null) return Kind.Absent;
    if (typeof value === "number") return Kind.Number;
    if (typeof value === "string") return Kind.Text;
    if (typeof value === "boolean") return Kind.Truth;
    if (typeof value === "bigint") return Kind.Bigint;
    if (typeof value !== "object") return Kind.Other;
    if (isHandle(value)) {
      if (keeperOf(value) !== this) return Kind.Foreign;
      return slotOf(value) < 0 || this.#isClosed ? Kind.Disposed : ~slotOf(value);
    }
    try {
      if (Array.isArray(value)) return Kind.List;
      if (!ArrayBuffer.isView(value))
        return value.constructor !== Object && OPAQUE.test(tagOf(value)) ? Kind.Other : Kind.Object;
      const dtype = DTYPE_OF_CLASS[tagOf(value)];
      if (!dtype) return value instanceof DataView ? Kind.Other : Kind.Uint64;
      return value.byteLength >= 2 ** 31 ? Kind.Huge : Kind.Typed + DTYPES.indexOf(dtype);
    } catch {
      return Kind.Other;
    }
  }

  bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
    return new Uint8Array(buffer, byteOffset, byteLength);
  }

  numbersOf(list: unknown, rank: number, count: number): Uint8Array | undefined {
    return flatten(list, rank, count);
  }

  entriesOf(object: Record<string, unknown>): unknown[] {
    const entries: unknown[] = [];
    for (const key of keysOf(object)) entries.push(key, object[key]);
    return entries;
  }

  tensor(slot: number, dtype: number, rank: number, ...lengths: number[]): Tensor {
    return this.lifetimes.add(new Tensor(this, slot, lengths.slice(0, rank), DTYPES[dtype] as DType));
  }

  graph(slot: number, numSrc: number, numDst: number, numEdges: number, isBipartite: boolean): Graph {
    return this.lifetimes.add(new Graph(this, slot, { numSrc, numDst, numEdges, isBipartite }));
  }

  copyOf(bytes: Uint8Array, dtype: number): TypedArray {
    return new CLASSES[DTYPES[dtype] as DType](new Uint8Array(bytes).buffer);
  }

  error({ code, message }: { code: ErrorCode; message: string }): StrewError {
    return new StrewError(code, message);
  }
}

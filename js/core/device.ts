// Finds a WebGPU device, and lends it to the Rust driver.
import { traced } from "../shared/trace.js";
import type { Settings } from "./settings.js";

/** Not every implementation flags these as fallback adapters. */
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|software|basic render/i;
/** In the order that they are opened. */
const FILTERS = ["internal", "validation", "out-of-memory"] as const;
/** The methods of a device that wgpu calls, but for `createBuffer`. */
const FORWARDED = [
  "createBindGroup",
  "createBindGroupLayout",
  "createCommandEncoder",
  "createComputePipeline",
  "createPipelineLayout",
  "createShaderModule",
] as const;
/** An array that has to be copied on its way to the GPU goes in parts of this many bytes. */
const PART = 2 ** 24;

async function answer<T>(call: string, ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    throw `${call} failed: ${(error as Error | undefined)?.message}`;
  }
}

/** Rejects with the reason as a string. */
async function requestDevice({ gpu = globalThis.navigator?.gpu, backend }: Settings): Promise<GPUDevice> {
  if (!gpu) {
    const isInsecure = globalThis.document && !globalThis.isSecureContext;
    throw `there is no navigator.gpu here${isInsecure ? ", because the page is not on HTTPS or localhost" : ""}`;
  }
  const adapter = await answer("requestAdapter", () => gpu.requestAdapter({ powerPreference: "high-performance" }));
  if (!adapter) throw "there is no WebGPU adapter";
  // Older browsers have no `info`, and have the flag on the adapter itself.
  const info: Partial<GPUAdapterInfo> = adapter.info ?? {};
  const name = [info.vendor, info.architecture, info.device, info.description].join(" ").trim();
  const isSoftware = info.isFallbackAdapter || Reflect.get(adapter, "isFallbackAdapter") || SOFTWARE.test(name);
  if (isSoftware && backend !== "webgpu") throw `the WebGPU adapter is a software one, slower than wasm: ${name}`;
  // The default sizes are far below what adapters allow. No other limit is named, since older browsers refuse new names.
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize };
  return answer("requestDevice", () => adapter.requestDevice({ requiredLimits }));
}

/** Writes `bytes` at `start`, padded with zeros to a whole word. */
function write(queue: GPUQueue, buffer: GPUBuffer, start: number, bytes: Uint8Array): void {
  // Shared memory is copied first, since it crashes Dawn's package for Node.
  let done = bytes.buffer instanceof ArrayBuffer ? bytes.length & ~3 : 0;
  try {
    if (done > 0) queue.writeBuffer(buffer, start, bytes as Uint8Array<ArrayBuffer>, 0, done);
  } catch {
    // WebGPU refuses an array whose buffer is resizable.
    done = 0;
  }
  for (; done < bytes.length; done += PART) {
    const part = bytes.subarray(done, done + PART);
    const padded = new Uint8Array((part.length + 3) & ~3);
    padded.set(part);
    queue.writeBuffer(buffer, start + done, padded);
  }
}

/** Runs `body` with these globals in place of the real ones. No other code runs meanwhile, so none can see them. */
function withGlobals<T>(globals: Record<string, unknown>, body: () => T): T {
  const real = Object.keys(globals).map((name) => [name, Reflect.getOwnPropertyDescriptor(globalThis, name)] as const);
  try {
    for (const [name] of real) Reflect.defineProperty(globalThis, name, { value: globals[name], configurable: true });
    return body();
  } finally {
    for (const [name, descriptor] of real) {
      if (descriptor) Reflect.defineProperty(globalThis, name, descriptor);
      else Reflect.deleteProperty(globalThis, name);
    }
  }
}

/**
 * What wgpu is given in place of the device. wgpu cannot take over a device or a buffer that it did not make itself, so
 * this object hands it the ones that we have when it asks for new ones. src/gpu/runtime/platform/js.rs calls the rest.
 */
export class StandIn {
  /** The methods of a queue that wgpu calls. */
  readonly queue = {
    submit: (commands: GPUCommandBuffer[]): void => this.device.queue.submit(commands),
    writeBuffer: (buffer: GPUBuffer, start: number, bytes: Uint8Array): void =>
      write(this.device.queue, buffer, start, bytes),
  };
  /** Why the device was lost, once it has said so. */
  loss: string | undefined;
  #lent: GPUBuffer | undefined;
  #waiting = 0;
  #timer: ReturnType<typeof setInterval> | undefined;
  #isClosed = false;

  /** `settings` keeps its `gpu` from being collected, which in Node would take the device with it. */
  private constructor(
    readonly device: GPUDevice,
    private readonly settings: Settings,
  ) {
    for (const name of FORWARDED) Reflect.set(this, name, (descriptor: never) => device[name](descriptor));
    // A caller's device may outlive many engines, and must not keep them.
    const self = new WeakRef(this);
    device.lost.then(({ message }) => Object.assign(self.deref() ?? {}, { loss: message }));
  }

  /** Rejects with the reason as a string. */
  static async open(settings: Settings): Promise<StandIn> {
    return new StandIn(settings.device ?? (await requestDevice(settings)), settings);
  }

  /** Runs `adopt`, which has wgpu ask for a device, and answers with this object. */
  offerTo<T>(adopt: (maxBinding: number, maxBuffer: number) => Promise<T>): Promise<T> {
    const { maxStorageBufferBindingSize, maxBufferSize } = this.device.limits;
    const gpu = { requestAdapter: async () => ({ requestDevice: async () => this }) };
    // wgpu looks for `navigator.gpu`, and only in a page or a worker.
    const globals = { navigator: { gpu }, WorkerGlobalScope: Object };
    return withGlobals(globals, () => adopt(maxStorageBufferBindingSize, maxBufferSize));
  }

  createBuffer(descriptor: GPUBufferDescriptor): GPUBuffer {
    const lent = this.#lent;
    this.#lent = undefined;
    return lent ?? this.device.createBuffer(descriptor);
  }

  /** Has the next `createBuffer` give a caller's buffer, or returns what is wrong with it. */
  lend(buffer: GPUBuffer): string | undefined {
    this.openScopes();
    try {
      // Only WebGPU itself can tell a real buffer. The command is never run, and need not be valid.
      this.device.createCommandEncoder().clearBuffer(buffer, 0, 0);
    } catch {
      return "must be a GPUBuffer";
    } finally {
      this.closeScopes();
    }
    if (buffer.mapState === "mapped" || buffer.mapState === "pending") return "is mapped";
    this.#lent = buffer;
    return undefined;
  }

  openScopes(): void {
    for (const filter of FILTERS) this.device.pushErrorScope(filter);
  }

  /** The first message that the scopes caught. It starts with "!" if the device is out of memory. */
  async closeScopes(): Promise<string | undefined> {
    const [memory, ...others] = await Promise.all(FILTERS.map(() => this.device.popErrorScope().catch(() => null)));
    return memory ? `!${memory.message}` : others.find(Boolean)?.message;
  }

  /** Fills the start of `buffer`. Gives a message if it failed. */
  upload(buffer: GPUBuffer, bytes: Uint8Array): string | undefined {
    try {
      write(this.device.queue, buffer, 0, bytes);
      return undefined;
    } catch (error) {
      return String(error);
    }
  }

  /** Sees a read or a sync through. */
  async wait<T>(answer: Promise<T>): Promise<T> {
    // Firefox looks for finished work only every 100 ms, and at each submit.
    if (this.#waiting++ === 0 && globalThis.navigator?.userAgent?.includes("Firefox/")) {
      this.#timer = setInterval(() => this.queue.submit([]), 1);
    }
    try {
      return await traced(() => answer);
    } finally {
      if (--this.#waiting === 0) clearInterval(this.#timer);
      if (this.#isClosed) this.close();
    }
  }

  /** Destroys the device once nothing waits for it, unless it is the caller's. */
  close(): void {
    this.#isClosed = true;
    if (this.#waiting === 0 && !this.settings.device) this.device.destroy();
  }
}

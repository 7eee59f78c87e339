// The top-level functions: each call runs on a shared engine, reads its result and leaves nothing behind.
import { traced } from "../shared/trace.js";
import { withoutPadding } from "./counted.js";
import { open } from "./engine.js";
import { StrewError } from "./error.js";
import { Tensor } from "./handles.js";
import { handlesIn } from "./lifetimes.js";
import type { Owner } from "./owner.js";
import { type Cost, gpuWins, isCandidate, measure, type Rates } from "./race.js";
import { readSettings, type Settings } from "./settings.js";
import { snapshot } from "./snapshot.js";
import type { EngineOptions } from "./types/index.js";

/** An engine that is opened when first needed, and again if that failed or its device was lost. */
class Shared {
  /** Present once it is open. */
  owner: Owner | undefined;
  #opening: Promise<Owner> | undefined;

  constructor(private readonly settings: Settings) {}

  get(): Promise<Owner> {
    this.#opening ??= open(this.settings).then(
      ({ owner }) => {
        this.owner = owner;
        return owner;
      },
      (error: unknown) => {
        this.#opening = undefined;
        throw error;
      },
    );
    return this.#opening;
  }

  /** Closes `owner`, unless another has taken its place already. */
  close(owner = this.owner): void {
    if (owner !== this.owner) return;
    owner?.close();
    this.owner = this.#opening = undefined;
  }
}

/** `result` with the values of each tensor in its place. Every read begins before this returns. */
async function readAll(result: unknown): Promise<unknown> {
  if (result instanceof Tensor) return result.read();
  if (Array.isArray(result)) return Promise.all(result.map(readAll));
  const entries = Object.entries(result as object).map(async ([key, part]) => [key, await readAll(part)]);
  return Object.fromEntries(await Promise.all(entries));
}

function run(owner: Owner, op: string, args: unknown[]): Promise<unknown> {
  const result = owner.call(op, ...args);
  const values = readAll(result);
  for (const handle of handlesIn(result)) handle.dispose();
  return values.then((read) => withoutPadding(op, read));
}

const isLoss = (error: unknown): boolean =>
  error instanceof StrewError && ["DEVICE_LOST", "DISPOSED"].includes(error.code);

/** The engines for one set of options. */
class Caller {
  readonly #backend: Settings["backend"];
  readonly #wasm: Shared;
  readonly #gpu: Shared;
  /** For walks over edges, then for matrix products. Undefined results mean that WebGPU is of no use. */
  readonly #rates: Promise<Rates | undefined>[] = [];
  #hasNoGpu: boolean;
  #calls = 0;
  #isRetired = false;

  constructor(settings: Settings) {
    this.#backend = settings.backend;
    this.#wasm = new Shared({ ...settings, backend: "wasm" });
    this.#gpu = new Shared({ ...settings, threads: 1 });
    this.#hasNoGpu = settings.backend === "wasm" || !(settings.gpu ?? globalThis.navigator?.gpu);
  }

  /** Closes the engines once the calls under way have ended. */
  retire(): void {
    this.#isRetired = true;
    if (this.#calls > 0) return;
    this.#wasm.close();
    this.#gpu.close();
  }

  async call(op: string, args: unknown[]): Promise<unknown> {
    this.#calls++;
    try {
      return await (this.#backend === "webgpu" ? this.#onGpu(op, snapshot(args), 1) : this.#onEither(op, args));
    } finally {
      this.#calls--;
      if (this.#isRetired) this.retire();
    }
  }

  async #onGpu(op: string, args: unknown[], retries: number): Promise<unknown> {
    const owner = await this.#gpu.get();
    try {
      return await run(owner, op, args);
    } catch (error) {
      if (!isLoss(error)) throw error;
      this.#gpu.close(owner);
      if (retries === 0) throw error;
      return this.#onGpu(op, args, retries - 1);
    }
  }

  async #onEither(op: string, given: unknown[]): Promise<unknown> {
    const loaded = this.#wasm.owner;
    let args = loaded ? given : snapshot(given);
    const wasm = loaded ?? (await this.#wasm.get());
    const cost = this.#hasNoGpu ? undefined : wasm.cost(op, args);
    if (cost && isCandidate(cost)) {
      if (loaded) args = snapshot(args);
      try {
        if (await this.#prefersGpu(wasm, cost)) return await this.#onGpu(op, args, 0);
      } catch {
        // Whatever stopped WebGPU, wasm either gives the answer or says what is wrong with the call.
      }
    }
    return run(wasm, op, args);
  }

  async #prefersGpu(wasm: Owner, cost: Cost): Promise<boolean> {
    const measured = async (): Promise<Rates | undefined> => {
      const gpu = await this.#gpu.get();
      this.#hasNoGpu = !gpu.gpu;
      return this.#hasNoGpu ? undefined : measure(wasm, gpu, cost.isDense);
    };
    const kind = Number(cost.isDense);
    const again = (error: unknown): Promise<Rates | undefined> => {
      if (isLoss(error)) this.#gpu.close();
      return measured();
    };
    this.#rates[kind] = this.#rates[kind]?.catch(again) ?? measured();
    const rates = await this.#rates[kind];
    return rates !== undefined && gpuWins(cost, rates);
  }
}

let caller: Caller | undefined;

/** Sets the engine options for later top-level calls. */
export function configure(options: EngineOptions): void {
  const next = new Caller(readSettings("configure", options));
  caller?.retire();
  caller = next;
}

/** The top-level form of an op. */
export const once = <F>(op: string): F =>
  ((...args: unknown[]): Promise<unknown> => {
    caller ??= new Caller(readSettings("configure", {}));
    const present = caller;
    return traced(() => present.call(op, args));
  }) as F;

// The workers that run the pool in src/cpu/pool.rs. Engines share them, and they never keep a Node process alive.
import { builtin, placeOf } from "./host.js";

/** How long a worker may take to answer before strew goes on without it. */
const PATIENCE_SECONDS = 10;
/** The state of a worker that has no job, as in src/cpu/pool.rs. */
const IDLE = 1;

export interface Assignment {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** The first word of the worker's record, which is 0 once it is gone. Its stack lies just below. */
  state: Int32Array;
}

interface Recruit {
  /** Resolves to whether the worker is running its thread. */
  assign(assignment: Assignment): Promise<boolean>;
  dismiss(): void;
}

/** Resolves once the worker's script has run, or to undefined if it cannot: a CSP or another origin forbids it. */
async function startWorker(): Promise<Recruit | undefined> {
  let hear: (isWell: boolean) => void = () => {};
  // The timer is also what keeps Node alive while it waits.
  const answer = (): Promise<boolean> =>
    new Promise((resolve) => {
      // Seconds are counted one by one, so that a long stall of this thread does not use them up.
      let seconds = 0;
      const timer = setInterval(() => ++seconds > PATIENCE_SECONDS && hear(false), 1000);
      hear = (isWell) => {
        clearInterval(timer);
        resolve(isWell);
      };
    });

  try {
    const threads = builtin("worker_threads");
    let worker: { postMessage(message: unknown): void; terminate(): void };
    if (threads) {
      // Outside `new Worker(…)`, bundlers take the URL for a file to copy, which is all that Node needs.
      const file = new URL("./worker.js", import.meta.url);
      const thread = new threads.Worker(placeOf("worker.js", file), { execArgv: [] });
      thread.on("message", (isWell) => hear(isWell === true));
      thread.on("error", () => hear(false));
      thread.unref();
      worker = thread;
    } else {
      const thread = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
      thread.onmessage = ({ data }) => hear(data === true);
      thread.onerror = (event) => {
        event.preventDefault();
        hear(false);
      };
      worker = thread;
    }
    if (!(await answer())) return void worker.terminate();
    return {
      async assign(assignment) {
        worker.postMessage(assignment);
        return answer();
      },
      dismiss: () => worker.terminate(),
    };
  } catch {
    return undefined;
  }
}

export const NO_WORKER = "a worker could not be started; strew's worker.js must be served from the page's own origin";

/** The worker that showed that workers can start, until it is assigned. */
let first: Recruit | undefined;

/** Why there can be no workers, or undefined if one has started. It is asked before the threaded build is fetched. */
export async function refusalOfWorkers(): Promise<string | undefined> {
  if (!builtin("worker_threads") && !globalThis.crossOriginIsolated) {
    return "the page is not cross-origin isolated; serve it with the COOP and COEP headers";
  }
  first ??= await startWorker();
  return first ? undefined : NO_WORKER;
}

/** Ends the worker that `refusalOfWorkers` started, when it turns out to have no use. */
export function dismissFirstWorker(): void {
  first?.dismiss();
  first = undefined;
}

export class Workers {
  readonly #shared: Omit<Assignment, "state">;
  readonly #enlist: () => number;
  #states: Promise<Int32Array[]> = Promise.resolve([]);

  constructor(module: WebAssembly.Module, memory: WebAssembly.Memory, enlist: () => number) {
    this.#shared = { module, memory };
    this.#enlist = enlist;
  }

  /** Starts workers until `count` are alive, and resolves to how many of those there are. */
  async atLeast(count: number): Promise<number> {
    const isAlive = (state: Int32Array | undefined): state is Int32Array => !!state && Atomics.load(state, 0) !== 0;
    this.#states = this.#states.then(async (states) => {
      const alive = states.filter(isAlive);
      const hired = await Promise.all(Array.from({ length: count - alive.length }, () => this.#hire()));
      return [...alive, ...hired.filter(isAlive)];
    });
    return Math.min(count, (await this.#states).length);
  }

  async #hire(): Promise<Int32Array | undefined> {
    const starting = first ?? startWorker();
    first = undefined;
    const recruit = await starting;
    const address = recruit && this.#enlist();
    if (address) {
      const state = new Int32Array(this.#shared.memory.buffer, address, 1);
      if (await recruit.assign({ ...this.#shared, state }).catch(() => false)) return state;
      // It is not terminated: if it is only late, it must not die in a task. It ends when it sees this.
      Atomics.compareExchange(state, 0, IDLE, 0);
    } else {
      recruit?.dismiss();
    }
    return undefined;
  }
}

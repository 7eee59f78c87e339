// The workers that run rayon's threads. Engines share them, and they never keep a Node process alive.
import { builtin } from "./host.js";
import type { Crew } from "./threads.js";

/** How long a worker may take to answer before strew goes on without it. */
const PATIENCE_SECONDS = 10;

export interface Assignment {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  ticket: number;
}

interface Recruit {
  /** Resolves to whether the worker is running its thread. */
  assign(assignment: Assignment): Promise<boolean>;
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
      const thread = new threads.Worker(file, { execArgv: [] });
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
    };
  } catch {
    return undefined;
  }
}

/** The worker that showed that workers can start, until it is assigned. */
let first: Recruit | undefined;

/** Whether memory can be shared and a worker started. It is asked before the threaded build is fetched. */
export async function canStartWorkers(): Promise<boolean> {
  if (!builtin("worker_threads") && !globalThis.crossOriginIsolated) return false;
  first ??= await startWorker();
  return first !== undefined;
}

export class Workers {
  readonly #shared: Omit<Assignment, "ticket">;
  readonly #crew: typeof Crew;
  #running = Promise.resolve(0);

  constructor(module: WebAssembly.Module, memory: WebAssembly.Memory, crew: typeof Crew) {
    this.#shared = { module, memory };
    this.#crew = crew;
  }

  /** Starts workers until there are `count`, and resolves to how many of those there are. */
  async atLeast(count: number): Promise<number> {
    this.#running = this.#running.then(
      async (running) => running + (running < count ? await this.#hire(count - running) : 0),
    );
    return Math.min(count, await this.#running);
  }

  async #hire(count: number): Promise<number> {
    const started = await Promise.all(Array.from({ length: count }, (_, i) => (i === 0 && first) || startWorker()));
    first = undefined;
    const recruits = started.filter((recruit) => recruit !== undefined);
    const crew = recruits.length > 0 ? this.#crew.hire(recruits.length) : undefined;
    if (!crew) return 0;
    const assign = (recruit: Recruit): Promise<boolean> =>
      recruit.assign({ ...this.#shared, ticket: crew.ticket() as number }).catch(() => false);
    if ((await Promise.all(recruits.map(assign))).includes(false)) {
      crew.free();
      return 0;
    }
    crew.enlist();
    return recruits.length;
  }
}

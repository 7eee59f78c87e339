import { type Remote, wrap } from "comlink";

export interface Spawned<Api> {
  /** Calls into the worker, and rejects if it fails to load or crashes. */
  call<T>(task: (api: Remote<Api>) => Promise<T>): Promise<T>;
  /** Ends the worker. Calls in flight never settle. */
  stop(): void;
}

export function spawn<Api>(worker: Worker): Spawned<Api> {
  const api = wrap<Api>(worker);
  const waiting = new Set<(error: Error) => void>();
  let crash: Error | undefined;
  worker.addEventListener("error", (event) => {
    crash = new Error(event.message || "A background script did not load.");
    for (const reject of waiting) reject(crash);
  });
  return {
    call: (task) =>
      new Promise((resolve, reject) => {
        if (crash) return reject(crash);
        waiting.add(reject);
        task(api)
          .then(resolve, reject)
          .finally(() => waiting.delete(reject));
      }),
    stop: () => worker.terminate(),
  };
}

// The back end in use, and the worker that runs it.
import { signal } from "@preact/signals";
import type { BackendChoice, BackendInfo } from "../compute/backend";
import type { ComputeApi } from "../compute/compute.worker";
import { messageOf } from "../format";
import { spawn } from "../spawn";

export const compute = spawn<ComputeApi>(
  new Worker(new URL("../compute/compute.worker.ts", import.meta.url), { type: "module" }),
);

export const backendChoice = signal<BackendChoice>("auto");
/** null while a back end starts. */
export const backend = signal<BackendInfo | { fault: string } | null>(null);

let requests = 0;

export async function chooseBackend(choice: BackendChoice): Promise<void> {
  const request = ++requests;
  const starting = compute.call((api) => api.setBackend(choice));
  backendChoice.value = choice;
  backend.value = null;
  const outcome = await starting.catch((error: unknown) => ({ fault: messageOf(error) }));
  if (request === requests) backend.value = outcome;
}

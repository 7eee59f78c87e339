import type { Remote } from "comlink";
import { useEffect } from "preact/hooks";
import { messageOf } from "../../format";
import type { Job, Report } from "../../onnx/job";
import type { OnnxApi } from "../../onnx/onnx.worker";
import { type Spawned, spawn } from "../../spawn";
import { backend } from "../../state/engine";
import type { Loaded } from "../../state/graph";
import { accepted, endTrial, onTrial } from "../../state/model-files";
import { useKept } from "../../state/use-kept";

/** A job that has ended, with the settings that it was made from. */
export interface Finished {
  settings: unknown[];
  job: Job;
  report?: Report;
  fault?: string;
}

/** strew's message, without the parts that are meant for a programmer. */
function causeOf(error: unknown): string {
  const cause = messageOf(error).replace(/^(?:loadOnnx|run|readSafetensors): /, "");
  return `${cause.charAt(0).toUpperCase()}${cause.slice(1)}`.replace(
    /; pass that as externalData.*/s,
    ". Drop that file too.",
  );
}

function spawnWorker(): Spawned<OnnxApi> {
  return spawn(new Worker(new URL("../../onnx/onnx.worker.ts", import.meta.url), { type: "module" }));
}

export function inWorker<T>(task: (api: Remote<OnnxApi>) => Promise<T>): Promise<T> {
  const worker = spawnWorker();
  return worker.call(task).finally(worker.stop);
}

/** Runs the model whenever a setting has changed. If files on trial fail, the last report stands. */
export function useReport(loaded: Loaded, seed: number): { last?: Finished; busy: boolean } {
  const [last, setLast] = useKept<Finished | undefined>(loaded.part, "your-model/last", undefined);
  const [trial, state] = [onTrial.value, backend.value];
  const [files, on] = [trial ?? accepted.value, state && "backend" in state ? state.backend : undefined];
  const { numNodes, src, dst, directed } = loaded.graph;
  const weights = loaded.weighted ? loaded.graph.weights : null;
  const settings = [files, on, seed, directed, weights];
  const busy = !last || settings.some((setting, i) => setting !== last.settings[i]);

  useEffect(() => {
    if (!busy && trial) endTrial(trial);
    if (!busy || !on) return;
    const job = { files, edges: { numNodes, src, dst, directed, weights }, seed, backend: on };
    const worker = spawnWorker();
    const end = (outcome: Pick<Finished, "report" | "fault">): void => {
      if (!trial || outcome.report) setLast({ settings, job, ...outcome });
      if (trial) endTrial(trial, outcome.fault);
    };
    worker
      .call((api) => api.run(job))
      .then(
        (report) => end({ report }),
        (error: unknown) => end({ fault: causeOf(error) }),
      )
      .finally(worker.stop);
    return worker.stop;
  }, [...settings, trial]);
  return { last, busy };
}

import type { Remote } from "comlink";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ComputeApi } from "../compute/compute.worker";
import { messageOf } from "../format";
import { backendChoice, compute } from "./engine";

export interface Computed<T> {
  /** The latest result. It stays while the next is computed. */
  value?: T;
  fault?: string;
  busy: boolean;
}

/** Runs `task` when `inputs` change, one run at a time. Requests that are overtaken never start. */
export function useLatest<T>(task: () => Promise<T>, inputs: unknown[]): Computed<T> {
  const request = useMemo(() => task, inputs);
  const [state, setState] = useState<{ request?: typeof task; value?: T; fault?: string }>({});
  const previous = useRef<Promise<void>>(Promise.resolve());
  useEffect(() => {
    let wanted = true;
    previous.current = previous.current.then(async () => {
      if (!wanted) return;
      const outcome = await request().then(
        (value) => ({ value }),
        (error: unknown) => ({ fault: messageOf(error) }),
      );
      if (wanted) setState({ request, ...outcome });
    });
    return () => {
      wanted = false;
    };
  }, [request]);
  return { value: state.value, fault: state.fault, busy: state.request !== request };
}

/** Runs `task` in the engine's worker when `inputs` or the back end change. */
export function useComputed<T>(task: (api: Remote<ComputeApi>) => Promise<T>, inputs: unknown[]): Computed<T> {
  return useLatest(() => compute.call(task), [...inputs, backendChoice.value]);
}

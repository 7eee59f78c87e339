import { createEngine, type Engine } from "strew";
import { messageOf } from "../format";

export type BackendChoice = "auto" | "webgpu" | "wasm";

export interface BackendInfo {
  backend: Engine["backend"];
  /** The adapter's name, or the number of threads. */
  detail: string;
  /** Why this is not the back end that was hoped for, and why it has one thread. */
  reasons: string[];
}

/** Why wasm runs on one thread here. */
export function whyOneThread(): string {
  if (!crossOriginIsolated)
    return "Threads are unavailable: this host does not isolate the page (COOP and COEP headers).";
  return navigator.hardwareConcurrency > 1
    ? "Threads are unavailable: strew could not start them here."
    : "Threads are unavailable: this device has one core.";
}

function adapterName(info: GPUAdapterInfo | undefined): string {
  const name = info?.description || [info?.vendor, info?.architecture].filter(Boolean).join(" ") || "unnamed adapter";
  const software = info?.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|basic render/i.test(name);
  return software ? `${name} (software adapter)` : name;
}

export function detailOf({ backend, device, threads }: Engine): string {
  if (backend === "webgpu") return adapterName(device?.adapterInfo);
  return threads === 1 ? "SIMD, 1 thread" : `SIMD, ${threads} threads`;
}

/** Starts the chosen back end, or wasm if that is WebGPU and there is none. */
export async function openEngine(choice: BackendChoice): Promise<{ engine: Engine; info: BackendInfo }> {
  let refusal: string | undefined;
  const engine = await createEngine({ backend: choice }).catch((error: unknown) => {
    if (choice !== "webgpu") throw error;
    refusal = messageOf(error);
    return createEngine({ backend: "wasm" });
  });
  const why = refusal ?? engine.fallbackReason;
  const reasons = why ? [`Not on WebGPU: ${why.replace(/\.$/, "")}.`] : [];
  if (engine.backend === "wasm" && engine.threads === 1) reasons.push(whyOneThread());
  return { engine, info: { backend: engine.backend, detail: detailOf(engine), reasons } };
}

// Engine options. They decide what is loaded, so they are checked before there is any Rust to do it.

import { show } from "../shared/show.js";
import { StrewError } from "./error.js";
import { builtin } from "./host.js";
import type { EngineOptions } from "./types/index.js";

const MOST_THREADS = 64;

export interface Settings {
  backend: "auto" | "webgpu" | "wasm";
  threads: number;
  fuse: boolean;
  device: GPUDevice | undefined;
  gpu: GPU | undefined;
  locateFile: EngineOptions["locateFile"];
}

export function readSettings(op: string, options: EngineOptions | undefined): Settings {
  const refuse = (name: string, value: unknown, why: string): never => {
    throw new StrewError("BAD_ARGUMENT", `${op}: ${name} is ${show(value)}, but ${why}`);
  };
  if (typeof (options ?? {}) !== "object" || Array.isArray(options))
    refuse("options", options, "must be a plain object");
  const fields = (): [EngineOptions, unknown[]] => {
    try {
      const { backend, threads, fuse, device, gpu, locateFile } = options ?? {};
      // Looking inside these may throw too.
      const methods = [(device as GPUDevice)?.createBuffer, (gpu as GPU)?.requestAdapter];
      return [{ ...options, backend, threads, fuse, device, gpu, locateFile }, methods];
    } catch {
      return refuse("options", options, "has a getter that throws");
    }
  };
  const [{ backend, threads, fuse, device, gpu, locateFile, ...others }, [createBuffer, requestAdapter]] = fields();
  for (const [name, value] of Object.entries(others)) if (value != null) refuse(`option ${name}`, value, "is unknown");
  if (!["auto", "webgpu", "wasm"].includes(backend ?? "auto"))
    refuse("backend", backend, 'must be one of "auto" "webgpu" "wasm"');
  if (fuse != null && typeof fuse !== "boolean") refuse("fuse", fuse, "must be true or false");
  if (locateFile != null && typeof locateFile !== "function") refuse("locateFile", locateFile, "must be a function");
  if (device != null && !createBuffer) refuse("device", device, "must be a GPUDevice");
  if (device != null && backend === "wasm") refuse("backend", backend, "a device is given");
  if (gpu != null && !requestAdapter) refuse("gpu", gpu, "must be a GPU, as navigator.gpu is");

  const cores = (): number => builtin("os")?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1;
  const count = threads == null || threads === "auto" ? cores() : threads;
  if (!Number.isInteger(count) || count < 1) refuse("threads", threads, 'must be "auto" or an integer, 1 or more');
  return {
    backend: device ? "webgpu" : (backend ?? "auto"),
    threads: Math.min(count, MOST_THREADS),
    fuse: fuse ?? true,
    device: (device ?? undefined) as GPUDevice | undefined,
    gpu: (gpu ?? undefined) as GPU | undefined,
    locateFile: locateFile ?? undefined,
  };
}

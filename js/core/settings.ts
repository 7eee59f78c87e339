// Engine options. They decide what is loaded, so they are checked before there is any Rust to do it.
import { StrewError } from "./error.js";
import { builtin } from "./host.js";
import { show } from "./show.js";
import type { EngineOptions } from "./types/index.js";

const MOST_THREADS = 64;

export interface Settings {
  backend: "auto" | "webgpu" | "wasm";
  threads: number;
  locateFile: EngineOptions["locateFile"];
}

export function readSettings(op: string, options: EngineOptions | undefined): Settings {
  const refuse = (name: string, value: unknown, why: string): never => {
    throw new StrewError("BAD_ARGUMENT", `${op}: ${name} is ${show(value)}, but ${why}`);
  };
  if (typeof (options ?? {}) !== "object" || Array.isArray(options))
    refuse("options", options, "must be a plain object");
  const fields = (): EngineOptions => {
    try {
      const { backend, threads, locateFile } = options ?? {};
      return { ...options, backend, threads, locateFile };
    } catch {
      return refuse("options", options, "has a getter that throws");
    }
  };
  const { backend, threads, locateFile, ...others } = fields();
  for (const [name, value] of Object.entries(others)) if (value != null) refuse(`option ${name}`, value, "is unknown");
  if (!["auto", "webgpu", "wasm"].includes(backend ?? "auto"))
    refuse("backend", backend, 'must be one of "auto" "webgpu" "wasm"');
  if (locateFile != null && typeof locateFile !== "function") refuse("locateFile", locateFile, "must be a function");

  const cores = (): number => builtin("os")?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1;
  const count = threads == null || threads === "auto" ? cores() : threads;
  if (!Number.isInteger(count) || count < 1) refuse("threads", threads, 'must be "auto" or an integer, 1 or more');
  return { backend: backend ?? "auto", threads: Math.min(count, MOST_THREADS), locateFile: locateFile ?? undefined };
}

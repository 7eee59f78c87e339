// The package's entry point.
export { createEngine } from "./engine.js";
export { StrewError } from "./error.js";
export * from "./generated/functions.js";
export { configure } from "./once.js";
export type * from "./types/public.js";

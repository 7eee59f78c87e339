// The public types, and the few more that the implementation needs.

export type { Usable } from "../../shared/platform.js";
export type { DTypeOf } from "./data.js";
export type { ErrorCode } from "./engine.js";
export type { HostOps } from "./ops.js";
export type * from "./public.js";

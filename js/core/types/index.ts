// The public types, and the few more that the implementation needs.
export type { DTypeOf } from "./data.js";
export type { ErrorCode } from "./engine.js";
export type { HostOps } from "./ops.js";
export type { Usable } from "./platform.js";
export type * from "./public.js";

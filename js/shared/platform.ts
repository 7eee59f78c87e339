// Platform types, looked up on globalThis so that a project without their typings still compiles.

/** An instance of the global class `Name` where the project has its typings, and `Otherwise` where it has not. */
type Global<Name extends string, Otherwise> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : Otherwise;

/** `GPUDevice`, given WebGPU typings. */
export type WebGpuDevice = Global<"GPUDevice", object>;
/** `GPUBuffer`, given WebGPU typings. */
export type WebGpuBuffer = Global<"GPUBuffer", object>;
/** `GPU`, the type of `navigator.gpu`, given WebGPU typings. */
export type WebGpu = Global<"GPU", object>;
/** `URL`, given DOM or Node typings. */
export type Url = Global<"URL", { readonly href: string }>;

/** `Disposable`, for `using`, given the esnext.disposable typings. */
export type Usable = typeof Symbol extends { readonly dispose: infer Key extends symbol }
  ? Record<Key, () => void>
  : object;

/** `Float16Array`, which older typings lack. */
export interface Float16Values extends ArrayBufferView {
  readonly [Symbol.toStringTag]: "Float16Array";
}

// The entry point strew/onnx.
export type { Feeds } from "./feeds.js";
export { loadOnnx, type OnnxModel, type Port, type RunOptions } from "./model.js";

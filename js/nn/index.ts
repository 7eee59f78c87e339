// strew/nn: PyTorch Geometric layers and checkpoints, written over strew's public API.
export { gatConv } from "./gat.js";
export { gcnConv } from "./gcn.js";
export { ginConv } from "./gin.js";
export type { Layer } from "./layer.js";
export { readSafetensors, type Weights } from "./safetensors.js";
export { sageConv } from "./sage.js";

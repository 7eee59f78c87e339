// strew/nn: PyTorch Geometric layers and checkpoints, written over strew's public API.

export * from "./files/index.js";
export { gatConv } from "./gat.js";
export { gcnConv } from "./gcn.js";
export { ginConv } from "./gin.js";
export type { Layer } from "./layer.js";
export { sageConv } from "./sage.js";

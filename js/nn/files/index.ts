// Checkpoint files. No module here runs anything on import, so a bundler keeps only the functions that a page uses.
export type { Checkpoint, Weights } from "./arrays.js";
export { readCheckpoint } from "./checkpoint.js";
export { readSafetensors } from "./safetensors.js";
export { writeSafetensors } from "./write.js";

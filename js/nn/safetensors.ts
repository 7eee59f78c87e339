export type { Weights } from "./files/index.js";

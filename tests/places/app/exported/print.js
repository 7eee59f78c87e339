import { readFileSync } from "node:fs";
import { energies } from "./energies.js";

console.log(JSON.stringify(await energies(readFileSync(new URL("potential.onnx", import.meta.url)), ["wasm"])));

import { energies } from "./energies.js";

globalThis.outcome = fetch(new URL("potential.onnx", import.meta.url))
  .then((response) => response.arrayBuffer())
  .then((bytes) => energies(bytes, ["wasm", "webgpu"]));

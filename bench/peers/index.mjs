// Adapters. Their methods run in the browser, each peer in a browser of its own.
//
//   name
//   dense?             whether it also runs `linear` and `gcn`
//   init?()            loads the library, once; may return facts to record
//   ways?(w)           names of the ways to do w.op; the fastest correct one is timed; [] means unsupported
//   prepare(w, way)    untimed; returns { run, read, dispose }, or null if unsupported
//     run()            one operation on resident inputs; returns or resolves once the work has finished
//     read()           the last result, as a Float32Array
//
// Any method may be async. Work that depends only on the graph (sorting, index layout) belongs in prepare.

import { jaxjs } from "./jax.mjs";
import { js } from "./js.mjs";
import { jsCsr } from "./js-csr.mjs";
import { memcpy } from "./memcpy.mjs";
import { onnxruntime } from "./ort.mjs";
import { strewEngine, strewOneCall } from "./strew.mjs";
import { tfjs } from "./tfjs.mjs";

export const PEERS = [
  strewEngine("strew-1t", { backend: "wasm", threads: 1 }),
  strewEngine("strew-mt", { backend: "wasm" }),
  strewEngine("strew-webgpu", { backend: "webgpu" }),
  strewOneCall,
  memcpy,
  js,
  jsCsr,
  tfjs("tfjs-cpu", "cpu"),
  tfjs("tfjs-wasm", "wasm"),
  tfjs("tfjs-wasm-1t", "wasm", 1),
  tfjs("tfjs-webgpu", "webgpu"),
  onnxruntime("ort-wasm", "ort.wasm.min.mjs", "wasm"),
  onnxruntime("ort-wasm-1t", "ort.wasm.min.mjs", "wasm", 1),
  onnxruntime("ort-webgpu", "ort.webgpu.min.mjs", "webgpu"), // 'onnxruntime-web/webgpu': the native provider
  onnxruntime("ort-jsep", "ort.min.mjs", "webgpu"), // 'onnxruntime-web': the JS provider
  jaxjs("wasm"),
  jaxjs("webgpu"),
];

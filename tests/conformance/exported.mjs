// Runs the exported models, in Node or in a page. The runner fails on the wrong back end.
import * as strew from "../../dist/index.js";
import * as nn from "../../dist/nn.js";
import * as onnx from "../../dist/onnx.js";
import * as train from "../../dist/train.js";
import { runOnnx } from "./run-onnx.mjs";

async function read(name) {
  const url = new URL(`onnx/models/${name}`, import.meta.url);
  return url.protocol === "file:"
    ? (await import("node:fs/promises")).readFile(url)
    : new Uint8Array(await (await fetch(url)).arrayBuffer());
}

export default (index, options) => runOnnx({ strew, nn, train, onnx }, index, read, options);

// ONNX Runtime Web. Inputs are initializers, the only way to keep them in the wasm heap between runs;
// graph optimization is off so that nothing is folded. On wasm, run() includes ORT's copy of the output.
import { MODULES } from "./common.mjs";
import { onnxBuilder } from "./onnx-builder.mjs";

function denseModel(w, way) {
  const { op, N, E, layers } = w,
    { constant, node, bytes } = onnxBuilder();
  const weightOf = ({ weight, inputs, outputs }) => constant(weight, [outputs, inputs]);
  const biasOf = ({ bias }) => constant(bias, [bias.length]);
  const conv = (h, layer) => {
    const projected = node("Gemm", [h, weightOf(layer)], { transB: 1 });
    const messages = node("Mul", [node("Gather", [projected, constant(w.src, [E])]), constant(w.weights, [E, 1])]);
    const zeros = constant(new Float32Array(N * layer.outputs), [N, layer.outputs]);
    const at = constant(...scatterIndex(w, way, layer.outputs));
    return node("Add", [node(way, [zeros, at, messages], { reduction: "add" }), biasOf(layer)]);
  };
  const x = constant(w.x, [N, layers[0].inputs]);
  if (op === "linear") node("Gemm", [x, weightOf(layers[0]), biasOf(layers[0])], { transB: 1 });
  else conv(node("Relu", [conv(x, layers[0])]), layers[1]);
  return bytes();
}

/** The index, and its shape, that scatters rows of `width` to their destinations. */
function scatterIndex({ E, dst, index }, way, width) {
  if (way === "ScatterND") return [BigInt64Array.from(dst, BigInt), [E, 1]];
  return [index ?? new Int32Array(E * width).map((_, i) => dst[Math.floor(i / width)]), [E, width]];
}

function onnxModel(w, way) {
  const { op, N, E, F } = w,
    { constant, node, bytes } = onnxBuilder();
  if (way === "flat ScatterND") {
    const flat = BigInt64Array.from(w.index, (n, i) => BigInt(n * F + (i % F)));
    const zeros = constant(new Float32Array(N * F), [N * F]);
    node("ScatterND", [zeros, constant(flat, [E * F, 1]), constant(w.values, [E * F])], { reduction: "add" });
    return bytes();
  }
  const at = op !== "gather" && constant(...scatterIndex(w, way, F));
  const scatter = (v, reduction) =>
    node(way, [constant(new Float32Array(N * F).fill(reduction === "max" ? -Infinity : 0), [N, F]), at, v], {
      reduction,
    });
  const input = w.x ? node("Gather", [constant(w.x, [N, F]), constant(w.src, [E])]) : constant(w.values, [E, F]);
  if (op === "aggregate") {
    scatter(node("Mul", [input, constant(w.weights, [E, 1])]), "add");
  } else if (op === "softmax") {
    const dst = constant(w.dst, [E]);
    const exp = node("Exp", [node("Sub", [input, node("Gather", [scatter(input, "max"), dst])])]);
    node("Div", [exp, node("Gather", [scatter(exp, "add"), dst])]);
  } else if (op !== "gather") {
    scatter(input, op === "scatter-max" ? "max" : "add");
  }
  return bytes();
}

export function onnxruntime(name, file, provider, threads) {
  const dist = `${MODULES}/onnxruntime-web/dist/`,
    gpu = provider === "webgpu";
  let ort;
  return {
    name,
    dense: true,
    async init() {
      ort = await import(dist + file);
      ort.env.wasm.wasmPaths = dist;
      ort.env.wasm.numThreads = threads ?? navigator.hardwareConcurrency;
      return { threads: ort.env.wasm.numThreads };
    },
    ways({ op }) {
      if (op === "gather") return ["Gather"];
      if (op === "linear") return ["Gemm"];
      const jsep = name === "ort-jsep"; // has no ScatterElements kernel
      if (op === "scatter-elements") return [jsep ? "flat ScatterND" : "ScatterElements"];
      return jsep ? ["ScatterND"] : ["ScatterND", "ScatterElements"];
    },
    async prepare(w, way) {
      const session = await ort.InferenceSession.create(await (w.layers ? denseModel : onnxModel)(w, way), {
        executionProviders: [provider],
        graphOptimizationLevel: "disabled",
        // Without this, a node that has no GPU kernel would be timed on the CPU.
        ...(gpu && { preferredOutputLocation: "gpu-buffer", extra: { session: { disable_cpu_ep_fallback: "1" } } }),
      });
      const device = gpu && (await ort.env.webgpu.device);
      let out;
      return {
        async run() {
          out?.dispose();
          [out] = Object.values(await session.run({}));
          if (gpu) await device.queue.onSubmittedWorkDone();
        },
        read: () => out.getData(),
        dispose() {
          out?.dispose();
          return session.release();
        },
      };
    },
  };
}

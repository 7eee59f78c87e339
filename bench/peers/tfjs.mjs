// TensorFlow.js. It has no segment max, so softmax shifts by the global max, which can underflow.
import { MODULES, permute } from "./common.mjs";

export const transposed = (matrix, rows, columns) =>
  matrix.map((_, i) => matrix[(i % rows) * columns + Math.floor(i / rows)]);

const loadScript = (src) =>
  new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });

export const tfjs = (name, backend, threads) => ({
  name,
  dense: true,
  async init() {
    const dist = `${MODULES}/@tensorflow/tfjs-backend-${backend}/dist/`;
    await loadScript(`${MODULES}/@tensorflow/tfjs-core/dist/tf-core.es2017.min.js`);
    await loadScript(`${dist}tf-backend-${backend}.es2017.js`);
    tf.enableProdMode();
    if (backend === "wasm") {
      tf.wasm.setWasmPaths(dist);
      if (threads === 1) tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
      tf.wasm.setThreadsCount(threads ?? navigator.hardwareConcurrency);
    }
    if (backend === "webgpu") tf.env().set("WEBGPU_CPU_FORWARD", false);
    if (!(await tf.setBackend(backend))) throw new Error(`no ${backend} backend`);
    if (backend === "wasm") return { threads: tf.wasm.getThreadsCount(), simd: tf.env().get("WASM_HAS_SIMD_SUPPORT") };
  },
  ways({ op }) {
    if (op === "gather") return ["gather"];
    if (op === "linear") return ["fused matMul"];
    if (op === "scatter-max") return [];
    // unsortedSegmentSum is missing on wasm and O(N * E * F) on cpu.
    const sums = backend === "webgpu" ? ["scatterND", "unsortedSegmentSum"] : ["scatterND"];
    return [...sums, op === "scatter-elements" ? "bincount" : "presorted sparseSegmentSum"];
  },
  prepare(w, way) {
    const { op, N, E, F } = w,
      held = [];
    const hold = (data, shape) => held[held.push(tf.tensor(data, shape)) - 1];
    // Returns a function that sums the rows of a tensor by `ids`.
    const summer = (ids, count) => {
      if (way === "presorted sparseSegmentSum") {
        const order = hold(w.order),
          sorted = permute(ids, w.order),
          segments = hold(sorted);
        const missing = count - 1 - sorted.at(-1); // trailing empty segments are left out
        return (v) => {
          // The webgpu kernel reads the ids synchronously; uploading them again spares it a readback.
          const sums = tf.sparse.sparseSegmentSum(v, order, backend === "webgpu" ? tf.tensor(sorted) : segments);
          return missing
            ? tf.pad(sums, [
                [0, missing],
                [0, 0],
              ])
            : sums;
        };
      }
      const at = hold(ids, way === "scatterND" ? [ids.length, 1] : [ids.length]);
      if (way === "scatterND") return (v) => tf.scatterND(at, v, [count, ...v.shape.slice(1)]);
      return way === "bincount" ? (v) => tf.bincount(at, v, count) : (v) => tf.unsortedSegmentSum(v, at, count);
    };
    // The weight is transposed ahead of time, since the wasm back end's fast kernel takes no transposed operand.
    const weightOf = ({ weight, inputs, outputs }) => hold(transposed(weight, outputs, inputs), [inputs, outputs]);
    let compute, out;
    if (op === "linear") {
      const [layer] = w.layers,
        a = hold(w.x, [N, layer.inputs]),
        b = weightOf(layer),
        bias = hold(layer.bias);
      compute = () => tf.fused.matMul({ a, b, bias });
    } else if (op === "gcn") {
      const x = hold(w.x, [N, w.layers[0].inputs]),
        src = hold(w.src),
        weights = hold(w.weights, [E, 1]),
        sum = summer(w.dst, N);
      const [conv1, conv2] = w.layers.map((layer) => {
        const weight = weightOf(layer),
          bias = hold(layer.bias);
        return (h) => tf.add(sum(tf.mul(tf.gather(tf.matMul(h, weight), src), weights)), bias);
      });
      compute = () => conv2(tf.relu(conv1(x)));
    } else if (op === "gather") {
      const x = hold(w.x, [N, F]),
        src = hold(w.src);
      compute = () => tf.gather(x, src);
    } else if (op === "aggregate") {
      const x = hold(w.x, [N, F]),
        src = hold(w.src),
        weights = hold(w.weights, [E, 1]),
        sum = summer(w.dst, N);
      compute = () => sum(tf.mul(tf.gather(x, src), weights));
    } else if (op === "softmax") {
      const values = hold(w.values, [E, F]),
        dst = hold(w.dst),
        sum = summer(w.dst, N);
      compute = () => {
        const exp = tf.exp(tf.sub(values, tf.max(values)));
        return tf.div(exp, tf.gather(sum(exp), dst));
      };
    } else if (op === "scatter-elements") {
      const values = hold(w.values),
        sum = summer(
          w.index.map((n, i) => n * F + (i % F)),
          N * F,
        );
      compute = () => sum(values);
    } else {
      const values = hold(w.values, [E, F]),
        sum = summer(w.dst, N);
      compute = () => sum(values);
    }
    return {
      run() {
        out?.dispose();
        out = tf.tidy(compute);
        if (backend !== "webgpu") return;
        const gpu = tf.backend();
        gpu.ensureCommandEncoderReady();
        gpu.endComputePassEncoder();
        gpu.submitQueue();
        return gpu.queue.onSubmittedWorkDone();
      },
      read: () => out.data(),
      dispose: () => tf.dispose([out, held]),
    };
  },
});

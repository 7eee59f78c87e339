// Plain JS. Outputs are reused and cleared inside the timing. Row kernels need F % 8 === 0.
import { inPlace } from "./common.mjs";

function gather1(out, x, src) {
  for (let e = 0; e < src.length; e++) out[e] = x[src[e]];
}
function gatherLoop(out, x, src, F) {
  for (let e = 0, o = 0; e < src.length; e++) {
    for (let i = src[e] * F, end = o + F; o < end; o += 4, i += 4) {
      out[o] = x[i];
      out[o + 1] = x[i + 1];
      out[o + 2] = x[i + 2];
      out[o + 3] = x[i + 3];
    }
  }
}
// gatherLoop again, so that each copy sees one array type.
function gatherPairs(out, x, src, F) {
  for (let e = 0, o = 0; e < src.length; e++) {
    for (let i = src[e] * F, end = o + F; o < end; o += 4, i += 4) {
      out[o] = x[i];
      out[o + 1] = x[i + 1];
      out[o + 2] = x[i + 2];
      out[o + 3] = x[i + 3];
    }
  }
}
function gatherSet(out, x, src, F) {
  for (let e = 0; e < src.length; e++) out.set(x.subarray(src[e] * F, src[e] * F + F), e * F);
}
function sum1(out, v, dst) {
  out.fill(0);
  for (let e = 0; e < dst.length; e++) out[dst[e]] += v[e];
}
function sumRows(out, v, dst, F) {
  out.fill(0);
  for (let e = 0, i = 0; e < dst.length; e++) {
    for (let o = dst[e] * F, end = i + F; i < end; o += 4, i += 4) {
      out[o] += v[i];
      out[o + 1] += v[i + 1];
      out[o + 2] += v[i + 2];
      out[o + 3] += v[i + 3];
    }
  }
}
function maxRows(out, v, dst, F) {
  out.fill(-Infinity);
  for (let e = 0, i = 0; e < dst.length; e++) {
    for (let o = dst[e] * F, end = i + F; i < end; o++, i++) if (v[i] > out[o]) out[o] = v[i];
  }
}
function aggregate1(out, x, src, dst, w) {
  out.fill(0);
  for (let e = 0; e < dst.length; e++) out[dst[e]] += w[e] * x[src[e]];
}
function aggregateRows(out, x, src, dst, w, F) {
  out.fill(0);
  for (let e = 0; e < dst.length; e++) {
    const k = w[e];
    for (let o = dst[e] * F, i = src[e] * F, end = i + F; i < end; o += 4, i += 4) {
      out[o] += k * x[i];
      out[o + 1] += k * x[i + 1];
      out[o + 2] += k * x[i + 2];
      out[o + 3] += k * x[i + 3];
    }
  }
}
function softmax(out, v, dst, F, max, sum) {
  maxRows(max, v, dst, F);
  sum.fill(0);
  for (let e = 0, i = 0; e < dst.length; e++) {
    for (let o = dst[e] * F, end = i + F; i < end; o++, i++) sum[o] += out[i] = Math.exp(v[i] - max[o]);
  }
  for (let e = 0, i = 0; e < dst.length; e++) {
    for (let o = dst[e] * F, end = i + F; i < end; o++, i++) out[i] /= sum[o];
  }
}
function sumElements(out, v, index, F) {
  out.fill(0);
  for (let i = 0; i < v.length; ) for (let f = 0; f < F; f++, i++) out[index[i] * F + f] += v[i];
}

export const js = {
  name: "js",
  ways: ({ op, F }) => (op === "gather" && F > 1 ? ["loop", "f64 pairs", "set"] : ["loop"]),
  prepare({ op, N, F, rows, src, dst, x, values, weights, index }, way) {
    const out = new Float32Array(rows * F);
    const bind = (kernel, ...args) => inPlace(out, () => kernel(out, ...args, F));
    if (way === "set") return bind(gatherSet, x, src);
    if (way === "f64 pairs") {
      const out64 = new Float64Array(out.buffer),
        x64 = new Float64Array(x.buffer);
      return inPlace(out, () => gatherPairs(out64, x64, src, F / 2));
    }
    switch (op) {
      case "gather":
        return bind(F === 1 ? gather1 : gatherLoop, x, src);
      case "scatter-sum":
      case "segment-sum":
        return bind(F === 1 ? sum1 : sumRows, values, dst);
      case "scatter-max":
        return bind(maxRows, values, dst);
      case "aggregate":
        return bind(F === 1 ? aggregate1 : aggregateRows, x, src, dst, weights);
      case "scatter-elements":
        return bind(F === 1 ? sum1 : sumElements, values, index);
      case "softmax": {
        const max = new Float32Array(N * F),
          sum = new Float32Array(N * F);
        return inPlace(out, () => softmax(out, values, dst, F, max, sum));
      }
    }
  },
};

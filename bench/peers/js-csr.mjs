// Plain JS over CSR, sorted in prepare. Output row n reduces rows row[offsets[n] .. offsets[n + 1]].
import { inPlace, permute } from "./common.mjs";

function csrSum1(out, v, offsets, row) {
  for (let n = 0, p = 0; n < out.length; n++) {
    let a = 0;
    for (const end = offsets[n + 1]; p < end; p++) a += v[row[p]];
    out[n] = a;
  }
}
function csrSum(out, v, offsets, row, F) {
  for (let n = 0, o = 0; o < out.length; n++) {
    for (let f = 0; f < F; f += 8, o += 8) {
      let a = 0,
        b = 0,
        c = 0,
        d = 0,
        e = 0,
        g = 0,
        h = 0,
        j = 0;
      for (let p = offsets[n], end = offsets[n + 1]; p < end; p++) {
        const i = row[p] * F + f;
        a += v[i];
        b += v[i + 1];
        c += v[i + 2];
        d += v[i + 3];
        e += v[i + 4];
        g += v[i + 5];
        h += v[i + 6];
        j += v[i + 7];
      }
      out[o] = a;
      out[o + 1] = b;
      out[o + 2] = c;
      out[o + 3] = d;
      out[o + 4] = e;
      out[o + 5] = g;
      out[o + 6] = h;
      out[o + 7] = j;
    }
  }
}
function csrAggregate1(out, x, offsets, row, w) {
  for (let n = 0, p = 0; n < out.length; n++) {
    let a = 0;
    for (const end = offsets[n + 1]; p < end; p++) a += w[p] * x[row[p]];
    out[n] = a;
  }
}
function csrAggregate(out, x, offsets, row, w, F) {
  for (let n = 0, o = 0; o < out.length; n++) {
    for (let f = 0; f < F; f += 8, o += 8) {
      let a = 0,
        b = 0,
        c = 0,
        d = 0,
        e = 0,
        g = 0,
        h = 0,
        j = 0;
      for (let p = offsets[n], end = offsets[n + 1]; p < end; p++) {
        const i = row[p] * F + f,
          k = w[p];
        a += k * x[i];
        b += k * x[i + 1];
        c += k * x[i + 2];
        d += k * x[i + 3];
        e += k * x[i + 4];
        g += k * x[i + 5];
        h += k * x[i + 6];
        j += k * x[i + 7];
      }
      out[o] = a;
      out[o + 1] = b;
      out[o + 2] = c;
      out[o + 3] = d;
      out[o + 4] = e;
      out[o + 5] = g;
      out[o + 6] = h;
      out[o + 7] = j;
    }
  }
}
function csrMax(out, v, offsets, row, F) {
  out.fill(-Infinity);
  for (let n = 0, p = 0; n < offsets.length - 1; n++) {
    for (const last = offsets[n + 1]; p < last; p++) {
      for (let o = n * F, i = row[p] * F, end = i + F; i < end; o++, i++) if (v[i] > out[o]) out[o] = v[i];
    }
  }
}
function csrSoftmax(out, v, offsets, row, F) {
  for (let n = 0; n < offsets.length - 1; n++) {
    const start = offsets[n],
      end = offsets[n + 1];
    for (let f = 0; f < F; f++) {
      let max = -Infinity,
        sum = 0;
      for (let p = start; p < end; p++) if (v[row[p] * F + f] > max) max = v[row[p] * F + f];
      for (let p = start; p < end; p++) sum += out[row[p] * F + f] = Math.exp(v[row[p] * F + f] - max);
      for (let p = start; p < end; p++) out[row[p] * F + f] /= sum;
    }
  }
}

export const jsCsr = {
  name: "js-csr",
  prepare({ op, F, rows, src, offsets, order, x, values, weights }) {
    const out = new Float32Array(rows * F);
    const bind = (kernel, ...args) => inPlace(out, () => kernel(out, ...args, F));
    switch (op) {
      case "scatter-sum":
      case "segment-sum":
        return bind(F === 1 ? csrSum1 : csrSum, values, offsets, order);
      case "scatter-max":
        return bind(csrMax, values, offsets, order);
      case "softmax":
        return bind(csrSoftmax, values, offsets, order);
      case "aggregate":
        return bind(F === 1 ? csrAggregate1 : csrAggregate, x, offsets, permute(src, order), permute(weights, order));
      default:
        return null;
    }
  },
};

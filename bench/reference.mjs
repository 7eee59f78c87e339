// What each workload must give, worked out in float64. A reference is { want, slack }: values, and the error allowed.

// A sum may be off by 1e-5 of its terms' total magnitude: room for any f32 order, not for a lost term.
const SUM_SLACK = 1e-5;

const sumsOf = (length) => ({ want: new Float64Array(length), slack: new Float64Array(length) });
const exactly = (want) => ({ want, slack: null });

function gather({ E, F, src, x }) {
  const want = new Float32Array(E * F);
  for (let e = 0, o = 0; e < E; e++) for (let f = 0; f < F; f++) want[o++] = x[src[e] * F + f];
  return exactly(want);
}

function scatterMax({ N, E, F, dst, values }) {
  const want = new Float32Array(N * F).fill(-Infinity);
  for (let e = 0, i = 0; e < E; e++) {
    for (let o = dst[e] * F, end = o + F; o < end; o++) want[o] = Math.max(want[o], values[i++]);
  }
  return exactly(want);
}

function softmax({ N, F, dst, values }) {
  const slot = (i) => dst[Math.floor(i / F)] * F + (i % F);
  const exps = new Float64Array(values).map(Math.exp),
    totals = new Float64Array(N * F);
  for (let i = 0; i < exps.length; i++) totals[slot(i)] += exps[i];
  const want = exps.map((exp, i) => exp / totals[slot(i)]);
  return { want, slack: want.map((p) => 1e-4 * p) };
}

function scatterSum({ N, E, F, dst, values, index }) {
  const { want, slack } = sumsOf(N * F);
  for (let e = 0, i = 0; e < E; e++) {
    for (let f = 0; f < F; f++, i++) {
      const o = (index ? index[i] : dst[e]) * F + f;
      want[o] += values[i];
      slack[o] += SUM_SLACK * Math.abs(values[i]);
    }
  }
  return { want, slack };
}

/** `carried` is the error that x may already have. */
function aggregate({ N, E, F, src, dst, weights, x }, carried) {
  const { want, slack } = sumsOf(N * F);
  for (let e = 0; e < E; e++) {
    const k = weights[e];
    for (let o = dst[e] * F, i = src[e] * F, end = o + F; o < end; o++, i++) {
      want[o] += k * x[i];
      slack[o] += Math.abs(k) * (SUM_SLACK * Math.abs(x[i]) + (carried ? carried[i] : 0));
    }
  }
  return { want, slack };
}

function project(N, { want: x, slack: carried }, { inputs, outputs, weight }) {
  const { want, slack } = sumsOf(N * outputs);
  for (let o = 0; o < want.length; o++) {
    for (let i = Math.floor(o / outputs) * inputs, j = (o % outputs) * inputs, end = i + inputs; i < end; i++, j++) {
      want[o] += weight[j] * x[i];
      slack[o] += Math.abs(weight[j]) * (SUM_SLACK * Math.abs(x[i]) + (carried ? carried[i] : 0));
    }
  }
  return { want, slack };
}

const addBias = ({ want, slack }, { bias, outputs }) => ({
  want: want.map((value, i) => value + bias[i % outputs]),
  slack: slack.map((error, i) => error + SUM_SLACK * Math.abs(bias[i % outputs])),
});

const linear = ({ N, x, layers: [layer] }) => addBias(project(N, exactly(x), layer), layer);

function gcn(w) {
  const conv = (input, layer) => {
    const { want, slack } = project(w.N, input, layer);
    return addBias(aggregate({ ...w, F: layer.outputs, x: want }, slack), layer);
  };
  const { want, slack } = conv(exactly(w.x), w.layers[0]);
  return conv({ want: want.map((value) => Math.max(value, 0)), slack }, w.layers[1]);
}

const REFERENCES = {
  gather,
  softmax,
  aggregate,
  linear,
  gcn,
  "scatter-max": scatterMax,
  "scatter-sum": scatterSum,
  "segment-sum": scatterSum,
  "scatter-elements": scatterSum,
};
const known = new WeakMap();

/** Returns null when `out` matches the reference, otherwise what is wrong. */
export function check(w, out) {
  if (!known.has(w)) known.set(w, REFERENCES[w.op](w));
  const { want, slack } = known.get(w);
  if (out.length !== want.length) return `length ${out.length}, expected ${want.length}`;
  let wrong = 0,
    first;
  for (let i = 0; i < out.length; i++) {
    const got = out[i];
    if (got === want[i] || (slack && Math.abs(got - want[i]) <= slack[i]) || (want[i] === -Infinity && got === 0))
      continue;
    if (wrong++ === 0) first = `out[${i}] = ${got}, expected ${want[i]}`;
  }
  return wrong ? `${wrong} of ${out.length} wrong; ${first}` : null;
}

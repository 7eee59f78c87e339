// `attend`, and the bias and activation of `aggregate`, against plain loops in float64.
import { equal, filled, ok, throws } from "../expect.mjs";

const on = ["wasm", "threads", "webgpu"];
const count = (shape) => shape.reduce((product, size) => product * size, 1);
/** Values in (-scale, scale) that look random. */
const noise = (shape, seed, scale = 1) => ({
  data: filled(Float32Array, count(shape), (i) => scale * ((Math.sin(seed + i * 12.9898) * 43758.5453) % 1)),
  shape,
});

/** A bipartite graph whose destinations have these in-degrees, with its edges shuffled. */
function graphOf(degrees, numSrc) {
  const sorted = degrees.flatMap((degree, node) => new Array(degree).fill(node));
  const dst = Int32Array.from(sorted, (_, e) => sorted[(e * 1_000_003) % sorted.length]);
  return { src: dst.map((_, e) => (e * 7 + (e >> 3)) % numSrc), dst, numSrc, numDst: degrees.length };
}

const SMALL = graphOf([3, 0, 1, 9, 2, 0, 40, 5], 11);
const WITH_HUBS = graphOf([70_001, 0, ...Array.from({ length: 900 }, (_, node) => node % 13), 2049, 2048, 0], 700);

function incoming({ dst, numDst }) {
  const lists = Array.from({ length: numDst }, () => []);
  for (const [e, node] of dst.entries()) lists[node].push(e);
  return lists;
}

const leaky = (value, slope) => (value < 0 ? value * slope : value);
const leakyUnlessMasked = (value, slope) => (value === -Infinity ? value : leaky(value, slope));
const ACTIVATIONS = { relu: (value) => Math.max(value, 0), leakyRelu: leaky, tanh: Math.tanh };

/** Applies the bias and the activation to column `column` of a result. */
function finish(value, column, { bias, activation, slope }) {
  const biased = value + (bias?.data[column] ?? 0);
  return activation ? ACTIVATIONS[activation](biased, slope) : biased;
}

function plainAttend(graph, x, options) {
  const { source, target, edge, negativeSlope = 1 } = options;
  const [width, channels] = [count(x.shape.slice(1)), x.shape.at(-1)];
  const heads = width / channels;
  return incoming(graph).flatMap((edges, node) =>
    Array.from({ length: heads }).flatMap((_, head) => {
      const term = (scores, row) => scores?.data[row * heads + head] ?? 0;
      const scores = edges.map((e) =>
        leakyUnlessMasked(term(source, graph.src[e]) + term(target, node) + term(edge, e), negativeSlope),
      );
      const largest = scores.reduce((a, b) => Math.max(a, b), -Infinity);
      const shares = scores.map((score) => (largest === -Infinity ? 0 : Math.exp(score - largest)));
      const total = shares.reduce((a, b) => a + b, 0);
      return Array.from({ length: channels }, (_, channel) => {
        const column = head * channels + channel;
        const sum = edges.reduce((sum, e, k) => sum + shares[k] * x.data[graph.src[e] * width + column], 0);
        return finish(total === 0 ? 0 : sum / total, column, options);
      });
    }),
  );
}

async function valuesOf(tensor) {
  const { data } = await tensor.read();
  tensor.dispose();
  return data;
}

function near(data, expected) {
  equal(data.length, expected.length, "the length");
  for (const [i, want] of expected.entries()) {
    if (!(Math.abs(data[i] - want) <= 2e-5 * (1 + Math.abs(want)))) equal(data[i], want, `element ${i}`);
  }
}

/** `x`, and every kind of score, for rows of this shape. */
function operands({ src, numSrc, numDst }, row) {
  const heads = row.slice(0, -1);
  const scores = { source: numSrc, target: numDst, edge: src.length };
  for (const [seed, name] of Object.keys(scores).entries()) scores[name] = noise([scores[name], ...heads], seed, 3);
  return [noise([numSrc, ...row], 5), scores];
}

export default {
  "attend agrees with plain loops for every kind of score and row": {
    on,
    async run({ open }) {
      const engine = await open();
      const cases = [
        [[5], ["source"], {}],
        [[1], ["edge"], { negativeSlope: 0 }],
        [[3, 1], ["target"], { activation: "tanh" }],
        [[2, 4], ["source", "edge"], { negativeSlope: -0.5, bias: noise([2, 4], 9) }],
        [[8, 8], ["source", "target"], { negativeSlope: 0.2, bias: noise([8, 8], 9), activation: "relu" }],
        [[5, 12], ["target", "edge"], { activation: "leakyRelu", slope: 0.3 }],
        [[2, 37], ["source", "target", "edge"], { negativeSlope: 0.2 }],
      ];
      for (const [row, terms, others] of cases) {
        const [x, scores] = operands(SMALL, row);
        const options = { ...others, ...Object.fromEntries(terms.map((name) => [name, scores[name]])) };
        const result = engine.attend(SMALL, x, options);
        equal(result.shape, [SMALL.numDst, ...row]);
        near(await valuesOf(result), plainAttend(SMALL, x, options));
      }
      const [bare, bias] = [graphOf([0, 0], 1), [1, 2]];
      equal(await valuesOf(engine.attend(bare, [[5, 6]], { source: [0], bias })), [...bias, ...bias]);
      equal(await valuesOf(engine.attend(bare, noise([1, 2, 0], 0), { source: [[0, 0]] })), []);
    },
  },

  "attend follows softmax's rules for scores that are not finite, at hubs too": {
    on,
    async run({ open, backend, strew }) {
      const engine = await open();
      const [x, { source, edge }] = operands(WITH_HUBS, [6, 4]);
      // Head 0 is left alone. Each rule is given an edge's place among those of its node, and their number.
      const rules = [
        () => -Infinity,
        (place, degree) => (place < degree - 2 ? -Infinity : 1),
        (place) => 3000 - place / 4,
        (place, degree) => (place === degree >> 1 ? NaN : -Infinity),
        (place, degree) => (place === degree - 1 ? Infinity : 0),
      ];
      for (const edges of incoming(WITH_HUBS)) {
        for (const [place, e] of edges.entries()) {
          for (const [k, rule] of rules.entries()) edge.data[6 * e + k + 1] = rule(place, edges.length);
        }
      }
      // Whole numbers, so that adding them to large scores rounds nothing.
      source.data = source.data.map(Math.round);
      const options = { source, edge, negativeSlope: 0.25, bias: noise([6, 4], 9), activation: "tanh" };
      const data = await valuesOf(engine.attend(WITH_HUBS, x, options));
      near(data, plainAttend(WITH_HUBS, x, options));
      const alone = await strew.createEngine({ backend, threads: 1 });
      equal(await valuesOf(alone.attend(WITH_HUBS, x, options)), data, "the result on one thread");
      alone.dispose();

      for (const negativeSlope of [0, -0.5]) {
        const masked = engine.attend(graphOf([2], 2), [[3], [5]], { edge: [-Infinity, 1], negativeSlope });
        equal(await valuesOf(masked), [5], `the result with a slope of ${negativeSlope}`);
      }
    },
  },

  "aggregate adds a bias and applies an activation to every row": {
    on,
    async run({ open }) {
      const engine = await open();
      const cases = [
        [SMALL, [], { bias: noise([], 9) }],
        [SMALL, [7], { reduce: "max", fill: -3, bias: noise([7], 9), activation: "leakyRelu", slope: 0.5 }],
        [SMALL, [2, 4], { reduce: "min", nan: "ignore", bias: noise([2, 4], 9) }],
        [SMALL, [4], { edge: noise([SMALL.src.length], 3), combine: "add", activation: "relu" }],
        [WITH_HUBS, [12], { reduce: "mean", bias: noise([12], 9), activation: "tanh" }],
      ];
      for (const [graph, row, options] of cases) {
        const { bias, activation, slope, ...plain } = options;
        const x = noise([graph.numSrc, ...row], 5);
        const totals = await valuesOf(engine.aggregate(graph, x, plain));
        const expected = Array.from(totals, (total, i) => finish(total, i % count(row), options));
        near(await valuesOf(engine.aggregate(graph, x, options)), expected);
      }
    },
  },

  "gatConv makes no array with an entry for each edge": {
    async run({ open, seen, backend }) {
      const [engine, { gatConv }] = [await open(), await import("/dist/nn.js")];
      const [numNodes, edges, heads] = [2000, 1_000_000, 8];
      const entry = (shape) => ({ ...noise(shape, 1), dtype: "float32" });
      const weights = { "lin.weight": entry([heads, 4]), att_src: entry([1, heads, 1]), att_dst: entry([1, heads, 1]) };
      const layer = gatConv(engine, weights, "");
      // A tenth of the edges end at one node.
      const dst = filled(Int32Array, edges, (e) => (e % 10 ? e % numNodes : 0));
      const graph = engine.graph({ src: dst.map((_, e) => (e * 7) % numNodes), dst, numNodes });
      const x = engine.tensor(noise([numNodes, 4], 2));
      // The graph's own sort is made first. Neither wasm memory nor the pool of buffers shrinks, so growth is a peak.
      await valuesOf(engine.scope(() => engine.aggregate(graph.withSelfLoops().graph, x)));
      const used = backend === "wasm" ? seen.wasmBytes : seen.gpuBytes;
      const before = used();
      ok((await valuesOf(layer.forward(x, graph))).every(Number.isFinite), "finite results");
      ok(before > 4 * edges && used() - before < edges * heads, `little growth from ${before}, not to ${used()}`);
      for (const handle of [layer, graph, x]) handle.dispose();
    },
  },

  "attend and aggregate refuse what does not fit": {
    on: ["wasm"],
    async run({ open, strew }) {
      const engine = await open();
      const [x, { source, target }] = operands(SMALL, [2, 4]);
      const half = { data: new Uint16Array(11), shape: [11, 1], dtype: "float16" };
      const refusals = [
        ["attend", x, {}, "BAD_ARGUMENT", /at least one/],
        ["attend", x, { source, negativeSlope: 1e39 }, "BAD_ARGUMENT", /negativeSlope/],
        ["attend", x, { source, slope: 0.1 }, "BAD_ARGUMENT", /slope/],
        ["attend", x, { source: target }, "SHAPE_MISMATCH", /source/],
        ["attend", x, { source, edge: noise([SMALL.src.length], 0) }, "SHAPE_MISMATCH", /edge/],
        ["attend", x, { source, bias: noise([8], 0) }, "SHAPE_MISMATCH", /bias/],
        ["attend", noise([11], 0), { source }, "SHAPE_MISMATCH", /channels/],
        ["attend", half, { source: new Array(11).fill(0) }, "UNSUPPORTED_DTYPE", /float32/],
        ["aggregate", x, { bias: noise([4], 0) }, "SHAPE_MISMATCH", /bias/],
        ["aggregate", half, { activation: "relu" }, "UNSUPPORTED_DTYPE", /float32/],
        ["aggregateArg", x, { reduce: "max", activation: "relu" }, "BAD_ARGUMENT", /activation/],
      ];
      for (const [op, values, options, ...error] of refusals)
        throws(() => engine[op](SMALL, values, options), ...error);
      ok((await strew.attend(SMALL, x, { source })).data instanceof Float32Array, "a top-level attend");
    },
  },
};

// What a compiled scope promises. Each scenario takes a new engine, and throws if the promise is broken.
import { dice } from "./programs.mjs";

function check(holds, what) {
  if (!holds) throw new Error(what);
}
const valuesOf = async (tensor) => [...(await tensor.read()).data];
const same = (got, expected) => check(String(got) === String(expected), `got ${got}, expected ${expected}`);
const codeOf = (run) =>
  (async () => run())().then(
    () => "no error",
    ({ code, message }) => code ?? message,
  );

const [NODES, WIDTH] = [100, 32];
/** A GPU takes the edges of a product in chunks only once they come to a few megabytes. */
const edgesOn = (engine) => (engine.backend === "webgpu" ? 200_000 : 12_000);

/** Layers as a user writes them, from the rows at each edge's two ends to the nodes' results. */
const LAYERS = {
  gates: ({ own, sent, lin, reduce }) => reduce(lin(own).add(lin(sent)).sigmoid().mul(sent), "mean"),
  "an MLP and a max": ({ engine, own, sent, lin, reduce }) =>
    reduce(lin(lin(engine.concat([own, sent.sub(own)], { axis: 1 })).relu()), "max"),
  "an MLP with a layer norm": ({ engine, own, sent, lin, reduce }) =>
    reduce(engine.layerNorm(lin(lin(own.mul(sent)).silu())), "sum"),
  "a softmax for each channel": ({ own, sent, softmax, reduce }) => reduce(softmax(own.mul(sent)).mul(sent), "sum"),
  "attention by heads": ({ own, sent, softmax, reduce }) => {
    const [query, key] = [own, sent].map((rows) => rows.reshape([-1, 2, WIDTH / 2]));
    return reduce(key.mul(softmax(query.add(key).tanh().sum({ axis: 2 })).reshape([-1, 2, 1])), "sum");
  },
  "a standard deviation": ({ own, sent, reduce }) => reduce(own.mul(sent), "std"),
  "a gate by halves, and every other column": ({ own, sent, reduce }) => {
    const [gate, value] = own.mul(sent).split({ parts: 2, axis: 1 });
    return reduce(gate.sigmoid().mul(value).slice({ axis: 1, step: 2 }), "sum");
  },
  "an einsum, on a base": ({ engine, own, sent, w, x, dst, bounds }) =>
    engine
      .einsum("ei,io->eo", [own.mul(sent), w.slice({ end: WIDTH })])
      .relu()
      .scatter(dst, { base: x, bounds }),
  "a norm along rows": ({ own, sent, reduce }, rows = own.mul(sent)) =>
    reduce(rows.div(rows.std({ axis: 1, keepDims: true }).add(1)), "sum"),
  "a norm over the edges": ({ own, sent, reduce }, rows = own.mul(sent)) =>
    reduce(rows.div(rows.var({ axis: 0 }).add(1)), "sum"),
  dropout: ({ engine, sent, reduce }) =>
    reduce(engine.where(engine.random(sent.shape, { seed: 1 }).ge(0.5), sent, 0), "sum"),
};

/** A hub has about a third of the edges, and a tenth are padding if `isPadded`. */
function largestArray(engine, train, layer, isPadded) {
  const { next, below } = dice(1);
  const src = Int32Array.from({ length: edgesOn(engine) }, () => (isPadded && next() < 0.1 ? -1 : below(NODES)));
  const dst = src.map((from) => (from < 0 ? -1 : next() ** 4 * NODES));
  const bounds = isPadded ? "skip" : "error";
  const graph = isPadded && engine.graph({ src, dst, numNodes: NODES, bounds });
  const ends = graph ? graph.edges() : { src: engine.index(src), dst: engine.index(dst) };
  const [x, w] = [NODES, 2 * WIDTH].map((rows) => engine.random([rows, WIDTH], { seed: rows }).sub(0.5));
  const loss = ({ x, w }) =>
    layer({
      ...{ engine, x, w, bounds, dst: ends.dst },
      own: x.gather(ends.dst, { bounds }),
      sent: x.gather(ends.src, { bounds }),
      lin: (rows) => rows.matmul(w.slice({ end: rows.shape[1] })),
      softmax: (scores) =>
        graph ? engine.edgeSoftmax(graph, scores) : engine.scatterSoftmax(scores, ends.dst, { size: NODES }),
      reduce: (rows, reduce) => rows.scatter(ends.dst, { size: NODES, bounds, reduce }),
    })
      .sin()
      .sum();
  const { bytes } = engine.memory();
  const { steps } = engine.explain(() => train.grad(engine, loss, { x, w }));
  return { added: engine.memory().peakBytes - bytes, steps };
}

export const SCENARIOS = {
  "no layer makes an array of edges × features, forwards or backwards"(engine, train) {
    for (const [name, layer] of Object.entries(LAYERS)) {
      for (const isPadded of [false, true]) {
        const { added, steps } = largestArray(engine, train, layer, isPadded);
        const wide = steps.filter(({ shapes }) =>
          shapes.some((shape) => shape.reduce((a, b) => a * b, 1) >= edgesOn(engine) * WIDTH),
        );
        check(wide.length === 0, `${name}, padded ${isPadded}: ${JSON.stringify(wide)}`);
        check(added < 4 * edgesOn(engine) * WIDTH, `${name}, padded ${isPadded}: ${added} bytes at the peak`);
      }
    }
  },

  async "explain tells of one kernel for a chain, and of none for what nothing uses"(engine) {
    const x = engine.tensor([
      [3, 4],
      [0, 2],
    ]);
    const { result, steps } = engine.explain(() => {
      x.exp();
      return x
        .div(x.mul(x).sum({ axis: 1, keepDims: true }).sqrt())
        .mul(5)
        .round();
    });
    same(await valuesOf(result), [3, 4, 0, 5]);
    const expected = [{ kernel: "fused", ops: ["mul", "sum", "sqrt", "div", "round"], shapes: [[2, 2]], bytes: 16 }];
    same(JSON.stringify(steps), JSON.stringify(expected));
    same(
      engine.scope(() => engine.explain(() => x.neg()).steps.map(({ ops }) => ops)),
      ["neg"],
    );
  },

  async "a plan is found again with other numbers"(engine) {
    const x = engine.tensor([1, 2]);
    for (const [a, b] of [
      [2, 3],
      [5, 5],
      [0, -1],
      [2, 3],
    ]) {
      same(await valuesOf(engine.scope(() => x.mul(a).add(b))), [a + b, 2 * a + b]);
    }
  },

  async "kept handles are computed even if the body throws"(engine) {
    const x = engine.tensor([1, 2]);
    let kept;
    const body = () => {
      kept = engine.keep(x.mul(2).add(1));
      kept.mul(3);
      throw new Error("mine");
    };
    same(await codeOf(() => engine.scope(body)), "mine");
    same(await valuesOf(kept), [3, 5]);
    same(engine.memory().tensors, 2);
  },

  async "a bad index fails what depends on it, and nothing else"(engine) {
    const [x, index] = [engine.tensor([1, 2]), engine.index([0, 2])];
    let good;
    const body = () => {
      good = engine.keep(x.mul(2).add(1));
      return x.gather(index).add(good);
    };
    same(await codeOf(() => engine.scope(body).read()), "INDEX_OUT_OF_RANGE");
    same(await valuesOf(good), [3, 5]);
  },

  async "an array that is too large fails only if it has to be made"(engine) {
    const [column, row] = [engine.full([30_000, 1], 1), engine.full([30_000], 2)];
    const { bytes, tensors } = engine.memory();
    same(await codeOf(() => engine.scope(() => column.mul(row).add(1)).read()), "TOO_LARGE");
    engine.scope(() => void column.mul(row).add(1));
    same([engine.memory().bytes, engine.memory().tensors], [bytes, tensors]);
  },

  async "a row that nothing gathers reaches no gradient"(engine, train) {
    const x = engine.tensor([
      [1, 2],
      [Number.NaN, Number.POSITIVE_INFINITY],
    ]);
    const loss = ({ w }) => x.gather([0, 0, 0]).matmul(w).sum();
    const { value, grads } = train.grad(engine, loss, { w: engine.tensor([[1], [1]]) });
    same([await valuesOf(value), await valuesOf(grads.w)], [9, 3, 6]);
  },

  async "a product of a difference keeps its digits far from the origin"(engine) {
    const [x, w] = [engine.tensor([[2 ** 23 + 1], [2 ** 23]]), engine.tensor([[0.3]])];
    const gaps = engine.scope(() =>
      x
        .gather([0, 0, 0])
        .sub(x.gather([1, 1, 1]))
        .matmul(w),
    );
    same(await valuesOf(gaps), Array(3).fill(Math.fround(0.3)));
  },

  async "NaN wins a fused max or min, in a short group and in a long one"(engine) {
    const index = engine.index(Int32Array.from({ length: 1000 }, (_, i) => Number(i > 2)));
    const data = Float32Array.from({ length: 5000 }, (_, i) => (i === 6 || i === 3002 ? Number.NaN : 1));
    const x = engine.tensor({ data, shape: [1000, 5] });
    for (const reduce of ["max", "min"]) {
      const out = engine.scope(() => x.mul(2).scatter(index, { size: 3, reduce, fill: 7 }));
      same(await valuesOf(out), [2, Number.NaN, 2, 2, 2, 2, 2, Number.NaN, 2, 2, 7, 7, 7, 7, 7]);
    }
  },

  async "long fused sums stay accurate"(engine) {
    const [x, index] = [engine.full([200_000, 5], 0.1).add(0), engine.full([200_000], 0, { dtype: "int32" })];
    const means = engine.scope(() => [
      x.mul(3).mean(),
      x.mul(3).mean({ axis: 0 }),
      x.mul(3).scatter(index, { size: 1, reduce: "mean" }),
    ]);
    for (const mean of (await Promise.all(means.map(valuesOf))).flat()) check(Math.abs(mean - 0.3) < 6e-6, `${mean}`);
  },

  async "a long loop in one scope holds only a few arrays"(engine) {
    const x = engine.full([64, 64], 1 / 64);
    const { bytes } = engine.memory();
    const total = engine.scope(() => {
      let sum = x.mul(0);
      for (let i = 0; i < 300; i++) {
        const before = sum;
        sum = engine.scope(() => x.mul(i).matmul(x).add(before));
        before.dispose();
      }
      return sum;
    });
    const arrays = (engine.memory().peakBytes - bytes) / (4 * 64 * 64);
    check(arrays < 12, `${arrays} arrays at the peak`);
    same((await valuesOf(total))[0], (300 * 299) / 2 / 64);
  },
};

/** Rejects if the scenario with this name fails. */
export async function runScenario(strew, train, options, name) {
  const engine = await strew.createEngine(options);
  try {
    check(engine.backend === options.backend, `it ran on ${engine.backend}`);
    await SCENARIOS[name](engine, train);
  } finally {
    engine.dispose();
  }
}

// strew, as built in dist/.

const STREW = "../../dist/index.js";
const STREW_NN = "../../dist/nn.js";

/** Returns a function that runs the workload on `ops`, given ways to hold values, an index and a graph. */
function strewCall(ops, w, hold) {
  const { op, N, E, F } = w;
  const input = hold.values({ data: w.x ?? w.values, shape: [w.x ? N : E, F] });
  if (op === "aggregate" || op === "softmax") {
    const graph = hold.graph({ src: w.src, dst: w.dst, numNodes: N }),
      edge = w.weights && hold.values(w.weights);
    return () => (edge ? ops.aggregate(graph, input, { edge }) : ops.edgeSoftmax(graph, input));
  }
  const index = hold.index(
    { gather: w.src, "segment-sum": w.offsets, "scatter-elements": { data: w.index, shape: [E, F] } }[op] ?? w.dst,
  );
  return {
    gather: () => ops.gather(input, index),
    "scatter-sum": () => ops.scatter(input, index, { size: N }),
    "scatter-max": () => ops.scatter(input, index, { size: N, reduce: "max" }),
    "segment-sum": () => ops.segmentReduce(input, index),
    "scatter-elements": () => ops.scatterElements(input, index, { size: N, reduce: "sum" }),
  }[op];
}

async function denseCall(engine, { op, N, x, layers, plainEdges }) {
  const input = engine.tensor(x, { shape: [N, layers[0].inputs] });
  const entries = layers.map(({ weight, bias, inputs, outputs }) => ({
    "lin.weight": { data: weight, shape: [outputs, inputs], dtype: "float32" },
    bias: { data: bias, shape: [outputs], dtype: "float32" },
  }));
  if (op === "linear") {
    const [weight, bias] = Object.values(entries[0]).map((entry) => engine.tensor(entry));
    return () => engine.linear(input, weight, { bias });
  }
  const { gcnConv } = await import(STREW_NN);
  const graph = engine.graph({ ...plainEdges, numNodes: N });
  const [conv1, conv2] = entries.map((weights) => gcnConv(engine, weights, ""));
  return () =>
    engine.scope(() => conv2.forward(engine.activate(conv1.forward(input, graph), { activation: "relu" }), graph));
}

/** Uploads the workload's inputs, and returns a function that runs it on them. */
export const residentCall = (engine, w) =>
  w.layers
    ? denseCall(engine, w)
    : strewCall(engine, w, {
        values: (v) => engine.tensor(v),
        index: (i) => engine.index(i),
        graph: (g) => engine.graph(g),
      });

export const strewEngine = (name, options) => ({
  name,
  dense: true,
  async prepare(w) {
    const engine = await (await import(STREW)).createEngine(options);
    const call = await residentCall(engine, w);
    let out;
    return {
      run() {
        out?.dispose();
        out = call();
        return engine.backend === "webgpu" && engine.sync();
      },
      read: async () => (await out.read()).data,
      dispose: () => engine.dispose(),
    };
  },
});

// Typed arrays in and out: checks, sorting and both copies are inside the timing.
export const strewOneCall = {
  name: "strew-call",
  async prepare(w) {
    const strew = await import(STREW),
      same = (v) => v;
    strew.configure({ backend: "wasm", threads: 1 });
    const call = strewCall(strew, w, { values: same, index: same, graph: same });
    let out;
    return {
      run: async () => {
        out = await call();
      },
      read: () => out.data,
      dispose() {},
    };
  },
};

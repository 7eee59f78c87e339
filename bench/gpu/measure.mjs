// Times strew's WebGPU back end through its public API. Runs in a page, in Node (see node.mjs) and in Deno.
// `ms` is the time of one call among many queued back to back, `hostMs` the part spent in the call itself, and `gpuMs`
// the time of its compute passes by the GPU's own clock.
import { check } from "../reference.mjs";
import { strewModel } from "../train/strew.mjs";
import { MODELS, makeTraining } from "../train/workload.mjs";
import { GRAPHS, makeWorkload } from "../workloads.mjs";
import { watchPasses } from "./passes.mjs";

const floats = (count, scale = 1) => {
  const out = new Float32Array(count);
  for (let i = 0, s = count; i < count; i++) {
    s = (Math.imul(s, 1664525) + 1013904223) | 0;
    out[i] = (s / 2 ** 31) * scale;
  }
  return out;
};
const array = (shape, scale) => ({
  data: floats(
    shape.reduce((a, b) => a * b),
    scale,
  ),
  shape,
  dtype: "float32",
});

const allFinite = (values) => (values.every(Number.isFinite) ? undefined : "the result is not finite");

/** The median of three batches, each at least `sampleMs` long. `faultOf` says what is wrong with a result, if anything. */
async function throughput(engine, call, sampleMs, faultOf = allFinite) {
  // A scope computes only what it returns.
  let result;
  async function batch(count) {
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      result?.dispose();
      result = engine.scope(call);
    }
    const queued = performance.now();
    await engine.sync();
    return { ms: (performance.now() - start) / count, hostMs: (queued - start) / count };
  }
  const firstMs = (await batch(1)).ms;
  let count = 1;
  while ((await batch(count)).ms * count < sampleMs) count *= 2;
  const samples = [await batch(count), await batch(count), await batch(count)];
  const watched = Math.min(count, 50),
    { gpuMs, dispatches } = await watchPasses(engine.device, () => batch(watched));
  const fault = faultOf((await result.read()).data);
  if (fault) throw new Error(fault);
  return {
    ...samples.sort((a, b) => a.ms - b.ms)[1],
    gpuMs: gpuMs / watched,
    dispatches: dispatches / watched,
    firstMs,
  };
}

async function latency(call) {
  const times = [];
  for (let i = 0; i < 15; i++) {
    const start = performance.now();
    await call();
    times.push(performance.now() - start);
  }
  return { ms: times.sort((a, b) => a - b)[7] };
}

function kernel(engine, w) {
  const { op, N, E, F } = w,
    input = engine.tensor({ data: w.x ?? w.values, shape: [w.x ? N : E, F] });
  if (op === "aggregate" || op === "softmax") {
    const graph = engine.graph({ src: w.src, dst: w.dst, numNodes: N }),
      edge = w.weights && engine.tensor(w.weights);
    return () => (edge ? engine.aggregate(graph, input, { edge }) : engine.edgeSoftmax(graph, input));
  }
  const index = engine.index(
    { gather: w.src, "segment-sum": w.offsets, "scatter-elements": { data: w.index, shape: [E, F] } }[op] ?? w.dst,
  );
  return {
    gather: () => engine.gather(input, index),
    "scatter-sum": () => engine.scatter(input, index, { size: N }),
    "scatter-max": () => engine.scatter(input, index, { size: N, reduce: "max" }),
    "segment-sum": () => engine.segmentReduce(input, index),
    "scatter-elements": () => engine.scatterElements(input, index, { size: N, reduce: "sum" }),
  }[op];
}

function model(engine, nn, kind, graphName, [inputs, hidden, outputs]) {
  const w = makeWorkload({ graph: graphName, op: "gather", F: 1 });
  const graph = engine.graph({ src: w.src, dst: w.dst, numNodes: w.N }),
    x = engine.tensor(array([w.N, inputs]));
  const layer = (from, to, heads) =>
    nn[`${kind}Conv`](
      engine,
      {
        "lin.weight": array([to, from], from ** -0.5),
        bias: array([to]),
        ...(kind === "gat" && { att_src: array([1, heads, to / heads]), att_dst: array([1, heads, to / heads]) }),
      },
      "",
    );
  const [first, second] = [layer(inputs, hidden, 8), layer(hidden, outputs, 1)];
  return () => second.forward(engine.activate(first.forward(x, graph), { activation: "relu" }), graph);
}

/** Each job takes a fresh engine and gives a row's figures. cuda.py times the jobs of the same names. */
function jobs({ nn, train }, sampleMs) {
  const all = {},
    timed = (engine, call, faultOf) => throughput(engine, call, sampleMs, faultOf);
  const addKernel = (graph, op, F) => {
    all[`${op} ${graph} ${F}`] = (engine) => {
      const w = makeWorkload({ graph, op, F });
      return timed(engine, kernel(engine, w), (values) => check(w, values));
    };
  };
  for (const F of [1, 16, 64]) {
    for (const op of ["gather", "segment-sum", "scatter-sum", "scatter-max", "aggregate"]) addKernel("arxiv", op, F);
  }
  for (const graph of ["small", "uniform", "star", "arxiv10"])
    for (const F of [1, 64]) addKernel(graph, "aggregate", F);
  addKernel("arxiv", "softmax", 4);
  addKernel("arxiv", "scatter-elements", 16);

  for (const [graph, F] of [
    ["arxiv", 1],
    ["arxiv", 16],
    ["arxiv10", 1],
  ]) {
    // An index that is new in every call, as in a simulation: checking and sorting are timed too.
    all[`fresh-scatter-sum ${graph} ${F}`] = (engine) => {
      const { N, E, dst, values } = makeWorkload({ graph, op: "scatter-sum", F });
      const x = engine.tensor({ data: values, shape: [E, F] }),
        index = engine.index(dst),
        each = engine.index(dst.map((_, e) => e));
      return timed(engine, () => engine.scatter(x, engine.gather(index, each), { size: N }));
    };
  }
  for (const [rows, inputs, outputs] of [
    [2708, 1433, 16],
    [169_343, 128, 128],
    [169_343, 256, 256],
    [169_343, 128, 40],
  ]) {
    all[`linear ${rows}x${inputs}x${outputs}`] = (engine) => {
      const [x, weight] = [array([rows, inputs]), array([outputs, inputs])].map((a) => engine.tensor(a));
      return timed(engine, () => engine.linear(x, weight));
    };
  }
  for (const kind of ["gcn", "gat"]) {
    all[`${kind} small`] = (engine) => timed(engine, model(engine, nn, kind, "small", [1433, 64, 7]));
    all[`${kind} arxiv`] = (engine) => timed(engine, model(engine, nn, kind, "arxiv", [128, 128, 40]));
  }
  for (const name of Object.keys(MODELS)) {
    all[`train ${name}`] = async (engine) => {
      const figures = await timed(engine, strewModel(engine, nn, train, makeTraining(name)).step);
      // The pool keeps the buffers that a step has let go of.
      const { bytes, pooledBytes } = engine.memory();
      return { ...figures, peakMB: (bytes + pooledBytes) / 1e6 };
    };
  }
  const addAttention = (name, attend) => {
    all[`${name} arxiv 8x16`] = (engine) => {
      const { N, src, dst } = makeWorkload({ graph: "arxiv", op: "gather", F: 1 }),
        graph = engine.graph({ src, dst, numNodes: N });
      const [x, scores] = [array([N, 8, 16]), array([N, 8])].map((a) => engine.tensor(a));
      return timed(engine, () => attend(engine, graph, x, scores));
    };
  };
  addAttention("attention", (engine, graph, x, scores) => {
    const raw = engine.activate(engine.edgeApply(graph, scores, scores, { op: "add" }), { activation: "leakyRelu" });
    return engine.aggregate(graph, x, { edge: engine.edgeSoftmax(graph, raw).reshape([graph.numEdges, 8, 1]) });
  });
  addAttention("attend", (engine, graph, x, scores) =>
    engine.attend(graph, x, { source: scores, target: scores, negativeSlope: 0.01 }),
  );
  all["tiny op"] = (engine) => {
    const x = engine.tensor(array([16]));
    return timed(engine, () => engine.elementwise(x, x, { op: "add" }));
  };
  all["add 64M"] = (engine) => {
    const [a, b] = [0, 1].map(() => engine.tensor(array([2 ** 24])));
    return timed(engine, () => engine.elementwise(a, b, { op: "add" }));
  };
  for (const [name, count] of [
    ["4B", 1],
    ["64MB", 2 ** 24],
  ]) {
    all[`round-trip ${name}`] = (engine) => {
      const data = floats(count);
      return latency(() => {
        const tensor = engine.tensor(data);
        return tensor.read().finally(() => tensor.dispose());
      });
    };
  }
  all["copy 300MB"] = async ({ device }) => {
    const size = 4 * 64 * GRAPHS.arxiv.E,
      usage = GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const [from, to] = [0, 1].map(() => device.createBuffer({ size, usage })),
      count = Math.ceil(sampleMs * 2);
    const { ms } = await latency(() => {
      const encoder = device.createCommandEncoder();
      for (let i = 0; i < count; i++) encoder.copyBufferToBuffer(from, 0, to, 0, size);
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    });
    return { ms: ms / count };
  };
  return all;
}

const COLUMNS = ["ms", "hostMs", "gpuMs", "dispatches", "firstMs", "peakMB"];

export async function measure({ strew, ...modules }, { only = "", sampleMs = 40, log = console.error } = {}) {
  const rows = {};
  log("job".padEnd(30) + COLUMNS.map((c) => c.padStart(11)).join(""));
  for (const [name, job] of Object.entries(jobs(modules, sampleMs))) {
    if (!new RegExp(only).test(name)) continue;
    const engine = await strew.createEngine({ backend: "webgpu" });
    rows[name] = await Promise.resolve()
      .then(() => job(engine))
      .catch((error) => ({ error: error.message }));
    engine.dispose();
    log(
      name.padEnd(30) +
        (rows[name].error ?? COLUMNS.map((c) => String(rows[name][c]?.toPrecision(3) ?? "").padStart(11)).join("")),
    );
  }
  return rows;
}

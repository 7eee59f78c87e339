// Whole models on one wasm thread, in Node: each way to run one in strew, beside onnxruntime-web on the same file.
//   node run.mjs PACKAGE_FOLDER [--models gcn,gat] [--ways layers,gradient,onnx] [--nodes 20000] [--edges 200000] [--samples 5] [--pyg pyg.json] [--out FILE]
// Each model and way gets a process of its own, so that its peak memory is its own. Exits 1 if a target is missed.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { PORTS } from "./ports.mjs";
import { TARGETS } from "./targets.mjs";

const text = (value) => ({ type: "string", default: value });
const {
  values: flags,
  positionals: [folder],
} = parseArgs({
  allowPositionals: true,
  options: {
    models: text(Object.keys(PORTS).join()),
    nodes: text("20000"),
    edges: text("200000"),
    samples: text("5"),
    pyg: text(""),
    ways: text("layers,gradient,onnx"),
    way: text(""),
    out: text(""),
  },
});
const [N, E] = [Number(flags.nodes), Number(flags.edges)];
const entry = (name) => pathToFileURL(resolve(folder, `dist/${name}.js`));
const file = (name) => readFileSync(new URL(name, import.meta.url));

function inputs(model) {
  let state = 1;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const floats = (rows, width) => ({
    data: Float32Array.from({ length: rows * width }, () => 2 * random() - 1),
    shape: [rows, width],
  });
  // In-degrees follow a power law. The product with a prime spreads the hubs over the nodes.
  const end = (_, i) => BigInt(i < E ? Math.floor(random() * N) : (Math.floor(random() ** 3 * N) * 1000003) % N);
  const given = { x: floats(N, 64), edge_index: { data: BigInt64Array.from({ length: 2 * E }, end), shape: [2, E] } };
  return model === "gine" ? { ...given, edge_attr: floats(E, 16) } : given;
}

const mapValues = (object, f) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value)]));
const newEngine = async () => (await import(entry("index"))).createEngine({ backend: "wasm", threads: 1 });

async function readAndFree(tensor) {
  const { data } = await tensor.read();
  tensor.dispose();
  return data;
}

async function ported(model, given, prepare) {
  const [engine, nn] = [await newEngine(), await import(entry("nn"))];
  const forward = prepare(engine, PORTS[model](engine, nn, nn.readSafetensors(file(`${model}.safetensors`))));
  const graph = engine.graph({ edgeIndex: given.edge_index, numNodes: N });
  const args = [engine.tensor(given.x), graph, ...(given.edge_attr ? [engine.tensor(given.edge_attr)] : [])];
  return () => readAndFree(engine.scope(() => forward(...args)));
}

/** Each gives a function that runs the model once, and resolves to its output. */
const WAYS = {
  async ort(model, given) {
    const ort = await import("onnxruntime-web");
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create(file(`${model}.onnx`), { logSeverityLevel: 3 });
    const feeds = mapValues(given, ({ data, shape }) => new ort.Tensor(data, shape));
    return async () => (await session.run(feeds)).out.data;
  },
  layers: (model, given) => ported(model, given, (_, forward) => forward),
  async gradient(model, given) {
    const { grad } = await import(entry("train"));
    return ported(
      model,
      given,
      (engine, forward) =>
        (x, ...edges) =>
          grad(engine, ({ x }) => forward(x, ...edges).sum(), { x }).grads.x,
    );
  },
  async onnx(model, given) {
    const engine = await newEngine();
    const loaded = (await import(entry("onnx"))).loadOnnx(engine, file(`${model}.onnx`));
    const feeds = mapValues(given, (value) => engine.tensor(value));
    return async () => readAndFree((await loaded.run(feeds)).out);
  },
};

if (flags.way) {
  const given = inputs(flags.models),
    before = process.memoryUsage.rss();
  const run = await WAYS[flags.way](flags.models, given),
    times = [];
  let out;
  for (let i = 0; i <= Number(flags.samples); i++) {
    const start = performance.now();
    out = await run();
    times.push(performance.now() - start);
  }
  const [first, ...rest] = times;
  const sample = Array.from({ length: 2000 }, (_, i) => out[Math.floor((i * out.length) / 2000)]);
  const mb = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
  console.log(JSON.stringify({ first, ms: rest.sort((a, b) => a - b)[rest.length >> 1], mb, sample }));
  process.exit(0);
}

function measure(model, way) {
  const args = [
    fileURLToPath(import.meta.url),
    folder,
    "--models",
    model,
    "--way",
    way,
    "--nodes",
    N,
    "--edges",
    E,
    "--samples",
    flags.samples,
  ];
  try {
    return JSON.parse(execFileSync(process.execPath, args.map(String), { stdio: ["ignore", "pipe", "pipe"] }));
  } catch (error) {
    return { error: /\w*Error.*/.exec(String(error.stderr))?.[0].slice(0, 70) ?? "failed" };
  }
}

const pyg = flags.pyg && existsSync(flags.pyg) ? JSON.parse(readFileSync(flags.pyg, "utf8")) : {};
const results = [];
let [held, checked] = [0, 0];
for (const model of flags.models.split(",")) {
  const ort = measure(model, "ort");
  if (ort.error) throw new Error(`${model}: onnxruntime-web: ${ort.error}`);
  const largest = Math.max(...ort.sample.map(Math.abs));
  console.log(
    `${model}: onnxruntime-web ${ort.ms.toFixed(0)} ms, ${ort.mb.toFixed(0)} MB${pyg[model] ? `; PyG, native, ${pyg[model].toFixed(0)} ms` : ""}`,
  );
  for (const way of flags.ways.split(",")) {
    const got = measure(model, way),
      [speed, mb] = TARGETS[way](model);
    const isWrong = got.sample?.some(
      (value, i) => value === null || (way !== "gradient" && Math.abs(value - ort.sample[i]) > 1e-3 * largest),
    );
    const fault = got.error ?? (isWrong ? "a wrong answer" : "");
    const holds = !fault && ort.ms / got.ms >= speed && got.mb <= mb;
    [held, checked] = [held + Number(holds), checked + 1];
    if (!fault) results.push({ model, way, ms: got.ms, mb: got.mb, peerMs: ort.ms, peerMb: ort.mb });
    const figures =
      fault ||
      `${got.ms.toFixed(0)} ms (first ${got.first.toFixed(0)}), ${(ort.ms / got.ms).toFixed(1)}x, ${got.mb.toFixed(0)} MB`;
    console.log(`  ${holds ? "ok  " : "MISS"} ${way.padEnd(9)}${figures} (target ${speed}x, ${mb} MB)`);
  }
}
const machine = { cpu: cpus()[0].model, node: process.versions.node, nodes: N, edges: E };
if (flags.out) writeFileSync(flags.out, `${JSON.stringify({ ...machine, results }, null, 1)}\n`);
console.log(`${held} of ${checked} whole-model targets hold`);
process.exit(held === checked ? 0 : 1);

// What a run of an exported model promises beyond its numbers.
import { equal, holds, ok, rejects, throws } from "../expect.mjs";

const fetched = async (path) => (await fetch(`/tests/${path}`)).arrayBuffer();
const load = async (engine, path) => (await import("/dist/onnx.js")).loadOnnx(engine, await fetched(path));
/** A run that fails may do so at once or, on WebGPU, when its result is read. */
async function readAll(running) {
  const outputs = Object.values(await running);
  try {
    return await Promise.all(outputs.map((output) => output.read()));
  } finally {
    for (const output of outputs) output.dispose();
  }
}

async function gcn(engine, name = "gcn.dynamo") {
  const model = await load(engine, `conformance/onnx/models/${name}.onnx`);
  return { model, x: engine.random([3, model.inputs[0].shape[1]], { seed: 1 }) };
}

export default {
  "a second run of an exported model on the same graph reads nothing back, and forward then works": {
    async run({ open, patch }) {
      const engine = await open();
      const { model, x } = await gcn(engine);
      const graph = engine.graph({ src: [0, 1, 1], dst: [1, 1, 2], numNodes: 3 });
      const feeds = { x, edge_index: graph };
      throws(() => model.forward(feeds), "BAD_ARGUMENT", /call run/);
      const [{ data }] = await readAll(model.run(feeds));
      let maps = 0;
      patch(GPUBuffer.prototype, "mapAsync", (original, ...args) => ++maps && original(...args));
      const again = [(await model.run(feeds)).out, model.forward(feeds).out];
      equal(maps, 0, "the reads of later runs");
      for (const out of again) await holds(out, (i) => data[i], 1e-6);
      for (const handle of [model, x, graph]) handle.dispose();
    },
  },

  "a bad input of an exported model is named, with its port or its node and module": {
    async run({ open }) {
      const engine = await open();
      // The older exporter puts the module's path in a node's name.
      const { model, x } = await gcn(engine, "gcn.script");
      const edge_index = [
        [0, 1],
        [1, 2],
      ];
      await rejects(model.run({ x }), "BAD_ARGUMENT", /"edge_index" is missing.*int64 \[2, /);
      await rejects(model.run({ x, edge_index, batch: [0] }), "BAD_ARGUMENT", /no input "batch"/);
      await rejects(model.run({ x: [[1]], edge_index }), "SHAPE_MISMATCH", /"x": float32 \[.*given shape \[1, ?1\]/);
      const outside = {
        x,
        edge_index: [
          [0, 1],
          [1, 7],
        ],
      };
      await rejects(readAll(model.run(outside)), "INDEX_OUT_OF_RANGE", /node "\/layer\/convs\.\d\/[\w/]+" \(\w+\)/);
      await engine.sync().catch(() => {});
      model.dispose();
      await rejects(model.run({ x, edge_index }), "DISPOSED");
      x.dispose();
    },
  },

  "row * nodes + column past 32 bits is an error in an exported model": {
    async run({ open }) {
      const engine = await open();
      const model = await load(engine, "onnx/flat-index.onnx");
      const [{ data }] = await readAll(model.run({ row: [1, 21_474], column: [2, 83_647] }));
      equal(data, [100_002, 2 ** 31 - 1]);
      for (const [row, column] of [
        [50_000, 0],
        [21_474, 83_648],
        [2n ** 32n, 0],
      ]) {
        const feeds = { row: BigInt64Array.of(1n, BigInt(row)), column: [0, column] };
        await rejects(readAll(model.run(feeds)), "ARITHMETIC", /32 bits/);
      }
      await engine.sync().catch(() => {});
      ok(model.outputs[0].dtype === "int64", "the file's dtype");
      model.dispose();
    },
  },
};

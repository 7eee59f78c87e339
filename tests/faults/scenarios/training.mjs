// What a training step asks of the engine, watched from outside.
import { discard, equal, filled, ok } from "../expect.mjs";

const load = () => Promise.all(["nn", "train"].map((name) => import(`/dist/${name}.js`)));

function randomGraph(engine, numNodes, edges) {
  const ends = (step) => filled(Int32Array, edges, (e) => (e * step + (e >> 8)) % numNodes);
  return engine.graph({ src: ends(7919), dst: ends(104_729), numNodes });
}

export default {
  "the backward pass of aggregate makes no edges × features array": {
    async run({ open, seen, backend }) {
      const [[, { grad }], engine] = [await load(), await open()];
      const [nodes, edges, width] = [200, 20_000, 512];
      const [graph, held] = [randomGraph(engine, nodes, edges), backend === "wasm" ? seen.wasmBytes : seen.gpuBytes];
      const inputs = { x: engine.random([nodes, width], { seed: 1 }), edge: engine.random([edges], { seed: 2 }) };
      const before = held();
      for (const reduce of backend === "wasm" ? ["sum", "mean", "max"] : ["mean"]) {
        discard(engine, () =>
          grad(engine, ({ x, edge }) => engine.aggregate(graph, x, { edge, reduce }).sum(), inputs),
        );
      }
      await engine.sync();
      ok(held() - before < edges * width, `under a quarter of such an array, not ${held() - before} bytes`);
      for (const handle of [graph, inputs.x, inputs.edge]) handle.dispose();
    },
  },

  "a steady step reads nothing back, sorts nothing and compiles nothing": {
    on: ["webgpu"],
    async run({ open, patch, seen }) {
      const [[nn, train], engine] = [await load(), await open()];
      let [reads, sorts] = [0, 0];
      // Only the sort and the scan have a counter for each digit or a running total in workgroup memory.
      const [sorting, pipelines] = [new Set(), new Set()];
      patch(GPUBuffer.prototype, "mapAsync", (original, ...args) => {
        reads++;
        return original(...args);
      });
      patch(GPUDevice.prototype, "createShaderModule", (original, descriptor) => {
        const module = original(descriptor);
        if (/var<workgroup>[^;]*atomic/.test(descriptor.code)) sorting.add(module);
        return module;
      });
      patch(GPUDevice.prototype, "createComputePipeline", (original, descriptor) => {
        const pipeline = original(descriptor);
        if (sorting.has(descriptor.compute.module)) pipelines.add(pipeline);
        return pipeline;
      });
      patch(GPUComputePassEncoder.prototype, "setPipeline", (original, pipeline) => {
        sorts += pipelines.has(pipeline);
        return original(pipeline);
      });

      const parameters = nn.parameters(engine);
      const model = nn.basicGnn(engine, parameters, "", {
        conv: "gcn",
        inChannels: 4,
        hiddenChannels: 8,
        outChannels: 4,
        numLayers: 2,
        dropout: 0.1,
      });
      const [graph, x, optimizer] = [
        randomGraph(engine, 300, 3000),
        engine.random([300, 4], { seed: 1 }),
        train.adam(parameters, { lr: 0.05 }),
      ];
      const labels = x.argmax({ axis: 1 });
      const step = () => optimizer.minimize(() => train.crossEntropy(engine, model.forward(x, graph), labels));
      const losses = [step(), step()];
      await engine.sync();
      ok(sorts > 0, "the first step to sort the graph");
      const before = [reads, sorts, seen.pipelines];
      losses.push(step());
      await Promise.resolve();
      equal([reads, sorts, seen.pipelines], before, "the reads, sorts and pipelines");
      const [first, , last] = await Promise.all(losses.map((loss) => loss.item()));
      ok(last < first, `the loss to fall from ${first}, not to be ${last}`);
      for (const handle of [...losses, parameters, model, optimizer, graph, x, labels]) handle.dispose();
    },
  },
};

// Graphs' methods, and the corners of graph ops that the conformance cases leave out.
import { discard, equal, holds, ok, throws } from "../expect.mjs";

const SPEC = { src: [0, 1, 1, 2, 1], dst: [1, 1, 2, 0, 1], numNodes: 4 };
const values = async (tensor) => (await tensor.read()).data;

export default {
  "a graph gives its edges, degrees, reverse and self loops": {
    async run({ open }) {
      const engine = await open();
      const reads = engine.scope(() => {
        const graph = engine.graph(SPEC);
        const { graph: looped, edgeMap } = graph.withSelfLoops();
        const { src, dst } = looped.edges();
        equal([looped.numEdges, edgeMap.dtype], [7, "int32"]);
        return [
          graph.inDegree(),
          graph.reverse().edges().dst,
          graph.reverse().reverse().edges().dst,
          src,
          dst,
          edgeMap,
        ].map(values);
      });
      const expected = [
        [1, 3, 1, 0],
        SPEC.src,
        SPEC.dst,
        [0, 1, 2, 0, 1, 2, 3],
        [1, 2, 0, 0, 1, 2, 3],
        [0, 2, 3, -1, 4, -1, -1],
      ];
      for (const [i, read] of reads.entries()) equal(await read, expected[i]);
      const bipartite = engine.graph({ src: [0], dst: [0], numSrc: 1, numDst: 1 });
      throws(() => bipartite.withSelfLoops(), "BAD_ARGUMENT", /bipartite/);
      bipartite.dispose();
    },
  },

  "what depends on the graph alone is remembered with it": {
    async run({ open }) {
      const engine = await open();
      const graph = engine.graph(SPEC);
      const derive = () => [
        engine.edgeNormalize(graph.withSelfLoops().graph, null, { by: "symmetric" }),
        graph.reverse(),
      ];
      discard(engine, derive);
      const { bytes } = engine.memory();
      const again = engine.scope(derive);
      equal(engine.memory().bytes, bytes, "the bytes held");
      for (const handle of again) handle.dispose();
      graph.dispose();
    },
  },

  "self loops added again and again keep no chain of graphs": {
    async run({ open }) {
      const engine = await open();
      const last = engine.scope(() => {
        let [graph, bytes] = [engine.graph(SPEC), 0];
        for (let round = 0; round < 50; round++) {
          graph = graph.withSelfLoops().graph.reverse();
          if (round === 4) ({ bytes } = engine.memory());
        }
        equal(engine.memory().bytes, bytes, "the bytes held");
        return graph.withSelfLoops().edgeMap;
      });
      await holds(last, (i) => i);
    },
  },

  "elu and tanh keep their digits near zero": {
    async run({ open }) {
      const [engine, x] = [await open(), [-1e-8, -1e-4, -0.04]];
      for (const [activation, exact] of Object.entries({ elu: Math.expm1, tanh: Math.tanh })) {
        const ratios = engine.scope(() =>
          engine.elementwise(engine.activate(x, { activation }), x.map(exact), { op: "div" }),
        );
        await holds(ratios, () => 1, 1e-6);
      }
    },
  },

  "normalising holds for weights from 1e-25 to 1e20": {
    async run({ open }) {
      const engine = await open();
      const graph = { src: [0, 0, 1], dst: [0, 1, 1], numNodes: 2 };
      for (const [a, b] of [
        [1e-25, 1e-25],
        [1e20, 1e20],
        [1e-25, 1e20],
        [1e20, 1e-25],
      ]) {
        const expected = [1, b / Math.sqrt(a * 2 * b), 0.5];
        const result = engine.edgeNormalize(graph, new Float32Array([a, b, b]), { by: "symmetric" });
        for (const [i, got] of (await values(result)).entries())
          ok(Math.abs(got / expected[i] - 1) < 1e-5, `${expected[i]}, not ${got}`);
        result.dispose();
      }
    },
  },

  "softmax is stable for the largest scores": {
    async run({ open }) {
      const scores = new Float32Array([3e38, -3e38, 3e38, -3e38, -3e38]);
      await holds((await open()).segmentSoftmax(scores, [0, 3, 5]), (i) => [0.5, 0, 0.5, 0.5, 0.5][i], 1e-6);
    },
  },

  "a variance far from zero stays accurate in a long group": {
    async run({ open }) {
      const x = new Float32Array(60_000).map((_, i) => 1e6 + (i % 2));
      await holds((await open()).segmentReduce(x, [0, x.length], { reduce: "var", correction: 0 }), () => 0.25, 1e-5);
    },
  },

  "gradients go only to winners of relations that reach their type": {
    async run({ open }) {
      const engine = await open();
      const graph = { src: [0, 1], dst: [0, 1], numNodes: 2 };
      const relations = [
        { graph, srcType: "a", dstType: "d" },
        { graph, srcType: "b", dstType: "e" },
      ];
      const winners = (argRelation) => ({ d: { argNode: new Uint8Array([1, 1]), argRelation } });
      const { a, b } = engine.heteroNodeBackward(relations, { d: [3, 4] }, winners([0, 0]));
      await holds(a, (i) => [0, 7][i]);
      await holds(b, () => 0);
      throws(
        () => engine.heteroNodeBackward(relations, { d: [3, 4] }, winners([0, 1])),
        "INDEX_OUT_OF_RANGE",
        /argRelation\[1\]/,
      );
      throws(
        () => engine.heteroNodeBackward(relations, { d: [3, 4] }, winners([2, 0])),
        "INDEX_OUT_OF_RANGE",
        /argRelation\[0\] is 2/,
      );
    },
  },
};

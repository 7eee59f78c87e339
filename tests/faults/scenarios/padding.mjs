// Graphs with padding edges, and graphs made of Tensors, at sizes that cross the kernels' boundaries. Each op must give
// what it gives on the plain graph of the real edges alone.
import { equal, filled, holds, ok, rejects } from "../expect.mjs";

const on = ["wasm", "threads", "webgpu"];
const NODES = 700;
const wave = (length, step) => filled(Float32Array, length, (i) => Math.sin(i * step));

/** Edges with a hub, loops, and padding of each kind: by source, by destination, and at the very end. */
function makeEdges(count) {
  const src = filled(Int32Array, count, (e) => (e % 7 === 3 ? -1 : (e * 31) % NODES));
  const dst = filled(Int32Array, count, (e) =>
    e % 11 === 5 || e > count - 300 ? NODES + e : e % 9 ? 5 : (e * 13) % (NODES - 9),
  );
  const real = filled(Int32Array, count, (e) => e).filter((e) => src[e] >= 0 && dst[e] < NODES);
  return { src, dst, real };
}

async function same(got, want, what) {
  const [a, b] = await Promise.all([got.read(), want.read()]);
  equal(a.shape, b.shape, `the shape of ${what}`);
  const wrong = b.data.findIndex((value, i) => !(Math.abs(a.data[i] - value) <= 1e-4 * (1 + Math.abs(value))));
  ok(b.data.length > 0 && wrong < 0, `${what}[${wrong}] to be ${b.data[wrong]}, not ${a.data[wrong]}`);
}

/** `values(width)` is per-edge input, `perEdge` marks a per-edge result and `numbered` one of edge numbers. */
function everyOp(engine, graph, { values, perEdge, numbered }) {
  const nodes = (...row) => engine.tensor(wave(NODES * row.reduce((a, b) => a * b), 0.7), { shape: [NODES, ...row] });
  const [looped, best] = [
    graph.withSelfLoops().graph,
    engine.aggregateArg(graph, nodes(5), { reduce: "max", edge: values(5) }),
  ];
  const relations = ["a", "b"].map((srcType) => ({ graph, srcType, dstType: "c", edge: values(4) }));
  const scores = { source: nodes(2), target: nodes(2), edge: values(2), negativeSlope: 0.2 };
  return {
    narrow: engine.aggregate(graph, nodes(1), { edge: values(1) }),
    mean: engine.aggregate(graph, nodes(20), { reduce: "mean", edge: values(1) }),
    edgesAlone: engine.aggregate(graph.reverse(), null, { reduce: "min", edge: values(3) }),
    winners: numbered(best.arg),
    winningNodes: best.argNode,
    degrees: graph.inDegree(),
    loops: engine.aggregate(looped, nodes(4), { edge: engine.edgeNormalize(looped, null, { by: "symmetric" }) }),
    attend: engine.attend(graph, nodes(2, 8), scores),
    hetero: engine.aggregateHetero(relations, { a: nodes(4), b: nodes(4).neg().exp() }, { reduce: "mean" }).c,
    gaps: perEdge(engine.edgeApply(graph, nodes(3), nodes(3).exp(), { op: "div" })),
    dots: perEdge(engine.edgeApply(graph, nodes(2, 12), nodes(2, 12), { op: "dot" })),
    softmax: perEdge(engine.edgeSoftmax(graph, values(4))),
    shares: perEdge(engine.edgeNormalize(graph, values(1).reshape([-1]).abs(), { by: "src" })),
  };
}

export default {
  "padding changes nothing, whatever its per-edge inputs hold": {
    on,
    async run({ open, backend }) {
      const [engine, count] = [await open(), backend === "wasm" ? 110_003 : 12_003];
      const { src, dst, real } = makeEdges(count);
      const checks = engine.scope(() => {
        const place = engine.scatter(engine.arange(real.length), real, { size: count, fill: -1 });
        const values = (width) => engine.tensor(wave(real.length * width, 1.3), { shape: [real.length, width] });
        const plain = engine.graph({ src: real.map((e) => src[e]), dst: real.map((e) => dst[e]), numNodes: NODES });
        const want = everyOp(engine, plain, {
          values,
          perEdge: (rows) => engine.gather(rows, place, { bounds: "skip" }),
          numbered: (arg) => engine.gather(real, arg, { bounds: "skip", fill: -1 }),
        });
        const padded = {
          values: (width) => engine.gather(values(width), place, { bounds: "skip", fill: NaN }),
          perEdge: (rows) => rows,
          numbered: (arg) => arg,
        };
        const edgeIndex = engine.concat([src, dst]).reshape([2, count]).cast("int64");
        return [{ src, dst }, { edgeIndex }].flatMap((ends) => {
          const got = everyOp(engine, engine.graph({ ...ends, numNodes: NODES, bounds: "skip" }), padded);
          return Object.keys(want).map((name) => same(got[name], want[name], name));
        });
      });
      await Promise.all(checks);
    },
  },

  "in a graph made of Tensors the old loops become padding": {
    async run({ open }) {
      const engine = await open();
      const neighbors = [
        [0, 1],
        [-1, 2],
        [2, 2],
      ];
      const reads = engine.scope(() =>
        [neighbors, engine.index(neighbors)].flatMap((table) => {
          const { graph, edgeMap } = engine.graph({ neighbors: table, numNodes: 3 }).withSelfLoops();
          return [graph.edges().src, graph.edges().dst, edgeMap].map((tensor) => tensor.read());
        }),
      );
      const expected = [
        [1, -1, 2, 0, 1, 2],
        [0, -1, 1, 0, 1, 2],
        [1, -1, 3, 0, -1, 5],
        [-1, 1, -1, 2, -1, -1, 0, 1, 2],
        [-1, 0, -1, 1, -1, -1, 0, 1, 2],
        [-1, 1, -1, 3, -1, -1, 0, -1, 5],
      ];
      for (const [i, read] of reads.entries()) equal((await read).data, expected[i]);
    },
  },

  "a graph with no nodes is all padding": {
    async run({ open }) {
      const engine = await open();
      const [graph, none] = [
        { src: [0, 1], dst: [0, 0], numNodes: 0, bounds: "skip" },
        { data: new Float32Array(), shape: [0, 4] },
      ];
      await holds(engine.edgeApply(graph, none, none, { op: "dot" }), () => 0);
      await holds(engine.edgeSoftmax(graph, [1, 2]), () => 0);
      await holds(engine.aggregate({ ...graph, numNodes: undefined, numSrc: 0, numDst: 2 }, none), () => 0);
    },
  },

  "a bad source that only the GPU sees spoils even what reads no source": {
    on: ["webgpu"],
    async run({ open }) {
      const engine = await open();
      const degrees = engine.scope(() =>
        engine.graph({ src: engine.arange(3).add(1), dst: [0, 0, 0], numNodes: 3 }).inDegree(),
      );
      await rejects(degrees.read(), "INDEX_OUT_OF_RANGE", /src\[2\] is 3/);
      await rejects(engine.sync(), "INDEX_OUT_OF_RANGE");
      degrees.dispose();
    },
  },

  "with their own dtype, int32 messages wrap, and their mean is then exact": {
    on,
    async run({ open }) {
      const [engine, count, width] = [await open(), 3001, 5];
      const graph = {
        src: filled(Int32Array, count, (e) => e % 50),
        dst: filled(Int32Array, count, (e) => Number(e % 40 === 0)),
        numSrc: 50,
        numDst: 2,
      };
      const x = { data: filled(Int32Array, 50 * width, (i) => Math.imul(i + 1, 0x9e3779b1)), shape: [50, width] };
      const edge = filled(Int32Array, count, (e) => Math.imul(e + 7, 0x85ebca6b));
      for (const [combine, message] of Object.entries({
        mul: Math.imul,
        add: (a, b) => (a + b) | 0,
        sub: (a, b) => (a - b) | 0,
      })) {
        const sent = (i) =>
          [...edge].flatMap((w, e) =>
            graph.dst[e] === Math.floor(i / width) ? message(x.data[graph.src[e] * width + (i % width)], w) : [],
          );
        const total = (i) => sent(i).reduce((sum, value) => sum + value);
        const expected = {
          sum: (i) => total(i) | 0,
          mean: (i) => Math.floor(total(i) / sent(i).length),
          max: (i) => Math.max(...sent(i)),
        };
        for (const reduce of Object.keys(expected))
          await holds(
            engine.aggregate(graph, x, { edge, combine, reduce, dtype: reduce === "max" ? null : "int32" }),
            expected[reduce],
          );
      }
    },
  },

  "a type with few edges sends the same rows as one with many": {
    async run({ open }) {
      const engine = await open();
      const graph = { src: [5, -1, 2], dst: [0, 0, 1], numSrc: 6, numDst: 2, bounds: "skip" };
      const dense = { src: [0, 0], dst: [0, 1], numSrc: 1, numDst: 2 };
      const relations = [
        { graph, srcType: "a", dstType: "c" },
        { graph: dense, srcType: "b", dstType: "c" },
        { graph: { ...graph, src: [1, 4, -1] }, srcType: "a", dstType: "c" },
      ];
      const { c } = engine.aggregateHeteroArg(relations, { a: [0, 1, 2, 3, 9, 5], b: [1.5] }, { reduce: "max" });
      for (const [part, values] of Object.entries({
        values: [9, 2],
        arg: [1, 2],
        argNode: [4, 2],
        argRelation: [2, 0],
      })) {
        await holds(c[part], (i) => values[i]);
      }
    },
  },
};

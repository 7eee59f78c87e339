// `neighborGraph` and `farthest` against plain loops. Coordinates are whole numbers, so ties are exact and many.
import { deepEqual, equal, rejects } from "node:assert/strict";
import { lattice, rising } from "../faults/seeded.mjs";
import { floats, refuses, values } from "./check.mjs";

const rowsOf = ({ data, shape: [count, width] }) =>
  Array.from({ length: count }, (_, i) => [...data.subarray(i * width, (i + 1) * width)]);
const squareOf = (a, b) => a.reduce((sum, value, axis) => sum + (value - b[axis]) ** 2, 0);

function plainEdges(points, { k, radius = Infinity, queries, batch, queryBatch = batch, includeSelf }) {
  const [rows, edges] = [rowsOf(points), { src: [], dst: [] }];
  for (const [query, row] of rowsOf(queries ?? points).entries()) {
    const isNear = ([square, point]) =>
      square < radius ** 2 && batch?.[point] === queryBatch?.[query] && (queries || includeSelf || point !== query);
    const near = rows.map((other, point) => [squareOf(row, other), point]).filter(isNear);
    for (const [, point] of near.sort((a, b) => a[0] - b[0]).slice(0, k)) {
      edges.src.push(point);
      edges.dst.push(query);
    }
  }
  return edges;
}

function plainFarthest(points, { count, batch, size = 1 }) {
  const rows = rowsOf(points);
  return Array.from({ length: size }, (_, cloud) => {
    let gaps = rows.map((row, i) => ((batch?.[i] ?? 0) === cloud && row.every(Number.isFinite) ? Infinity : -1));
    return Array.from({ length: count }, () => {
      const widest = Math.max(...gaps);
      if (widest < 0) return -1;
      const taken = gaps.indexOf(widest);
      gaps = gaps.map((gap, i) => (i === taken || gap < 0 ? -1 : Math.min(gap, squareOf(rows[i], rows[taken]))));
      return taken;
    });
  }).flat();
}

function spoiled(points) {
  [points.data[0], points.data[20]] = [Number.NaN, Infinity];
  return points;
}

export default {
  async "a neighbour graph has exactly the real edges"({ engine }) {
    const [batch, queryBatch] = [rising(400, 150), rising(90, 25)];
    for (const [points, options] of [
      [spoiled(lattice(12, 400, 3)), { radius: 3 }],
      [lattice(4, 400, 2), { radius: 2.5, includeSelf: true }],
      [lattice(12, 400, 3), { k: 5, radius: 4, batch, queries: lattice(13, 90, 3), queryBatch }],
      [lattice(3, 400, 19), { radius: 4.5, batch }],
      [lattice(3, 90, 19), { k: 128 }],
      // So wide that a GPU goes on from one dispatch to the next.
      [lattice(3, 70, 1500), { k: 20, radius: 45, queries: lattice(2, 3, 1500) }],
      [lattice(9, 30, 2), { k: 0 }],
      [lattice(9, 30, 2), { radius: 0 }],
      [lattice(9, 0, 2), { radius: 1, queries: lattice(9, 3, 2) }],
    ]) {
      const graph = await engine.neighborGraph(points, options);
      const { src, dst } = graph.edges();
      deepEqual({ src: await values(src), dst: await values(dst) }, plainEdges(points, options));
      const sizes = [points.shape[0], (options.queries ?? points).shape[0], "queries" in options];
      deepEqual([graph.numSrc, graph.numDst, graph.isBipartite], sizes);
      equal(src.realRows(), undefined);
    }
  },

  async "a neighbour graph outlives its points and scope, and a bad call rejects"({ engine, strew }) {
    let pending;
    engine.scope(() => {
      pending = engine.neighborGraph(engine.tensor([[0], [1], [5]]).add(1), { radius: 2 });
    });
    const graph = await pending;
    const degrees = graph.inDegree();
    deepEqual(await values(degrees), [1, 1, 0]);
    for (const handle of [graph, degrees]) handle.dispose();
    equal(engine.memory().bytes, 0);

    for (const options of [{}, { k: 129 }, { radius: -1 }, { k: 1, size: 2 }])
      await rejects(engine.neighborGraph([[0]], options), { code: "BAD_ARGUMENT", message: /^neighborGraph: (?!nei)/ });
    const falling = { k: 1, batch: engine.index([1, 0]), queries: [[0]], queryBatch: [0] };
    await rejects(engine.neighborGraph([[0], [1]], falling), { code: "BAD_OFFSETS" });
    pending = engine.neighborGraph([[0], [1]], { k: 1 });
    engine.dispose();
    await rejects(pending, (error) => error instanceof strew.StrewError && error.code === "DISPOSED");
  },

  async "the farthest points are those of a plain loop"({ engine }) {
    for (const [points, options] of [
      [spoiled(lattice(30, 700, 3)), { count: 300 }],
      [lattice(3, 290, 2), { count: 300 }],
      [lattice(9, 500, 2), { count: 260, batch: rising(500, 333), size: 3 }],
      [lattice(5, 100, 20), { count: 30 }],
      [lattice(5, 0, 3), { count: 2 }],
      [lattice(5, 3, 0), { count: 4 }],
      [lattice(5, 3, 3), { count: 0 }],
    ]) {
      deepEqual(await values(engine.farthest(points, options)), plainFarthest(points, options));
    }
    for (const scale of [1e-30, 1e30]) {
      const points = floats(
        [1, 2, 9, 5].map((value) => value * scale),
        4,
        1,
      );
      deepEqual(await values(engine.farthest(points, { count: 4 })), [0, 2, 3, 1]);
    }
    const sample = (options) => () => engine.farthest([[0], [1]], { count: 1, ...options });
    await refuses(sample({ batch: engine.index([0, 0]) }), "BAD_ARGUMENT", /size/);
    await refuses(sample({ size: 1 }), "BAD_ARGUMENT", /size/);
    await refuses(sample({ batch: engine.index([1, 0]), size: 2 }), "BAD_OFFSETS");
    await refuses(sample({ batch: [0, 2], size: 2 }), "INDEX_OUT_OF_RANGE");
  },

  async "nearest is exact among few points, and at the centre of a shell"({ engine }) {
    const circle = Array.from({ length: 4000 }, (_, i) => [Math.cos, Math.sin].map((f) => Math.round(2000 * f(i))));
    for (const [points, options] of [
      [spoiled(lattice(50, 16, 3)), { k: 1, queries: spoiled(lattice(49, 203, 3)) }],
      [
        lattice(50, 9, 2),
        { k: 1, radius: 9, batch: rising(9, 4), queries: lattice(51, 50, 2), queryBatch: rising(50, 13) },
      ],
      [floats(circle.flat(), 4000, 2), { k: 3, queries: lattice(2, 80, 2) }],
    ]) {
      const found = await values(engine.nearest(points, options).index);
      deepEqual(
        found.filter((point) => point >= 0),
        plainEdges(points, options).src,
      );
    }
  },
};

// Padding changes no gradient and no batch statistic, whatever a caller's arithmetic makes of it.
import { assert, gives, values } from "./check.mjs";

const POINTS = [
  [0, 0],
  [0.6, 0.8],
  [1.2, 0.8],
  [7, 7],
];
/** The same edges as `nearest` finds within 1.2, and their lengths. */
const REAL = { src: [1, 0, 2, 1], dst: [0, 1, 1, 2], numNodes: 4 };

/** Holds the gradients of `loss(graph, inputs)` on a graph with padding against those on its real edges. */
async function sameWithPadding({ engine, train }, inputs, loss) {
  const neighbors = engine.nearest(POINTS, { k: 3, radius: 1.2 }).index;
  const graphs = [engine.graph(REAL), engine.graph({ neighbors, numNodes: 4 })];
  const [plain, padded] = graphs.map(
    (graph) => train.grad(engine, (given) => loss(graph, given), { pos: POINTS, ...inputs }).grads,
  );
  for (const name of Object.keys(plain)) await gives(padded[name], await values(plain[name]), 1e-4);
}

const lengthsOf = (engine, graph, pos) =>
  engine.edgeApply(graph, pos, pos, { op: "sub" }).pow(2).sum({ axis: 1, keepDims: true }).sqrt();
const total = (engine, graph, edge) => engine.aggregate(graph, null, { edge }).pow(2).sum();

export default {
  "an MLP and a norm on the inverse lengths of padding": (given) =>
    sameWithPadding(given, { a: [[0.5], [-1], [2]], b: [0.1, 0.2, 0.3], c: [1, 2, 3] }, (graph, { pos, a, b, c }) => {
      const hidden = lengthsOf(given.engine, graph, pos).pow(-1).linear(a, { bias: b, activation: "tanh" });
      return total(
        given.engine,
        graph,
        given.engine.layerNorm(hidden.mul(lengthsOf(given.engine, graph, pos).log()), { weight: c }),
      );
    }),
  "padding that is gathered, joined, turned and scattered by hand": (given) =>
    sameWithPadding(given, { w: [[1], [2], [3]] }, (graph, { pos, w }) => {
      const [{ engine }, { src, dst }] = [given, graph.edges()];
      const line = pos.gather(src, { bounds: "skip" }).sub(pos.gather(dst, { bounds: "skip" }));
      const length = line.mul(line).sum({ axis: 1, keepDims: true }).sqrt();
      const rows = engine
        .concat([line.div(length), length.log()], { axis: 1 })
        .transpose()
        .mul(w)
        .transpose();
      return rows.scatter(dst, { size: 4, bounds: "skip" }).pow(2).sum();
    }),
  "padding along the columns, in products and sums": (given) =>
    sameWithPadding(
      given,
      {
        a: [[0.5], [-1]],
        b: [
          [1, 2],
          [0.5, -1],
        ],
        c: [[1, -0.5]],
        d: [[0.3], [2]],
      },
      (graph, inputs) => {
        const [{ engine }, { pos, a, b, c, d }] = [given, inputs];
        const inverse = lengthsOf(engine, graph, pos).pow(-1);
        const columns = b.matmul(a.mul(inverse.reshape([-1]))).softmax({ axis: 0 });
        const joined = engine.concat([columns, c.matmul(columns), c.matmul(inverse.mul(c), { transposeB: true })]);
        const rows = columns.matmul(d, { transposeA: true });
        return total(
          engine,
          graph,
          joined
            .pow(2)
            .sum({ axis: 0 })
            .mul(rows.reshape([-1])),
        );
      },
    ),
  "second derivatives through padding": (given) =>
    sameWithPadding(given, { w: [1.5] }, (graph, { pos, w }) => {
      const energy = ({ pos }) => total(given.engine, graph, lengthsOf(given.engine, graph, pos).pow(-1).mul(w));
      return given.train.grad(given.engine, energy, { pos }).grads.pos.pow(2).sum();
    }),
  "a neighbour at an infinite distance adds nothing"({ engine, train }) {
    const { distance } = engine.nearest(POINTS, { k: 3, radius: 1.2 });
    const { grads } = train.grad(engine, ({ w }) => distance.mul(w).neg().exp().sum(), { w: [1] });
    return gives(grads.w, [-2 * (Math.exp(-1) + 0.6 * Math.exp(-0.6))], 1e-4);
  },
  async "a point with no neighbour still has its own gradient, and counts in a batch"({ engine, train }) {
    const nearest = engine.nearest(POINTS, { k: 1, radius: 1.2 }).index.reshape([4]);
    const joined = (x) => x.add(x.gather(nearest, { bounds: "skip" }));
    await gives(train.grad(engine, ({ x }) => joined(x).sum(), { x: [1, 2, 3, 4] }).grads.x, [1, 3, 2, 1]);
    assert(joined(engine.full([4], 1)).realRows() === undefined, "rows of points are all real");
  },
  async "a value knows its real rows until its rows are mixed"({ engine }) {
    const graph = engine.graph({ src: [0, -1, 1], dst: [1, 0, 0], numNodes: 2, bounds: "skip" });
    const rows = engine
      .edgeApply(graph, [[1], [2]], [[1], [2]], { op: "add" })
      .linear([[1], [2]])
      .exp();
    await gives(rows.realRows(), [1, 0, 1], 0);
    assert(engine.aggregate(graph, null, { edge: rows }).realRows() === undefined, "nodes have no padding");
  },
};

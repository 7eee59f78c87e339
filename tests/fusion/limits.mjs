// Regions at the limits of a kernel: too many arrays, numbers or steps for one shader, and too many edges for one chunk.
import { dice, difference } from "./programs.mjs";

const each = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Edges with a hub, padding and empty groups, whose rows of 64 are too many for one chunk. */
function manyEdges(engine, fresh) {
  const [nodes, edges, { below, next }] = [50, 30_001, dice(2)];
  const src = Int32Array.from({ length: edges }, () => (next() < 0.1 ? -1 : below(nodes)));
  const dst = src.map((from) => (from < 0 ? -1 : 2 * Math.floor(next() ** 4 * (nodes / 2))));
  const [from, to, x, w] = [engine.index(src), engine.index(dst), fresh(nodes, 8), fresh(8, 64)];
  const skip = { bounds: "skip" };
  return {
    inputs: { x, w },
    messages: ({ x, w }) => x.gather(from, skip).mul(x.gather(to, skip)).matmul(w),
    reduce: (rows, reduce) => rows.scatter(to, { ...skip, size: nodes, reduce, fill: 3 }),
  };
}

/** Each makes its inputs, and gives a function of them. */
export const LIMITS = {
  "a sum of 30 arrays":
    ({ fresh }, arrays = each(30, () => fresh(9, 4))) =>
    () => [arrays.reduce((a, b) => a.add(b))],
  "12 results":
    ({ fresh }, x = fresh(9, 3)) =>
    () =>
      each(12, (i) => x.mul(2).sin().add(i)),
  "300 numbers":
    ({ fresh }, x = fresh(9, 3)) =>
    () => [each(300, (i) => i / 300).reduce((y, step) => y.add(step), x)],
  "11 parts side by side":
    ({ engine, fresh }, x = fresh(9, 2)) =>
    () => [
      engine
        .concat(
          each(11, (i) => x.add(i)),
          { axis: 1 },
        )
        .neg(),
    ],
  "columns that are moved 12 times":
    ({ engine, fresh }, x = fresh(9, 8)) =>
    () => {
      const turn = (y) => engine.concat([y.slice({ axis: 1, start: 1 }), y.slice({ axis: 1, end: 1 })], { axis: 1 });
      return [each(12, () => 0).reduce((y) => turn(y).add(y).mul(0.5), x)];
    },
  "norms of short and long rows":
    ({ fresh }, arrays = [5, 64, 301, 2048].map((width) => fresh(3, width))) =>
    () =>
      arrays.map((x) => {
        const gaps = x.sub(x.mean({ axis: 1, keepDims: true }));
        return gaps.div(gaps.abs().max({ axis: 1, keepDims: true }));
      }),
  "bools and integers in rows that fill no word":
    ({ fresh }, x = fresh(7, 3)) =>
    () => [x.mul(2).gt(0), x.mul(100).cast("int32").mul(3), x.lt(0.1).cast("int32").add(1).cast("float32")],
  "chunks of a mean, a min and their edges' own results": ({ engine, fresh }) => {
    const { inputs, messages, reduce } = manyEdges(engine, fresh);
    return (rows = messages(inputs)) => [
      reduce(rows, "mean"),
      reduce(rows, "min"),
      rows.mean(),
      rows.max({ axis: 1 }).gt(0.1),
    ];
  },
  "chunks of a max with ties, backwards": ({ engine, fresh, train }) => {
    const { inputs, messages, reduce } = manyEdges(engine, fresh);
    return () => Object.values(train.grad(engine, (given) => reduce(messages(given), "max").sin().sum(), inputs).grads);
  },
};

/** Rejects if the case differs from what `oracle` gives, which has `fuse: false`. */
export async function checkLimit(engine, oracle, train, name) {
  const run = (on) => {
    const { next } = dice(1);
    const fresh = (...shape) => {
      const length = shape.reduce((a, b) => a * b);
      return on.tensor({ data: Float32Array.from({ length }, () => next() - 0.5), shape });
    };
    let reads;
    on.scope(() => {
      const body = LIMITS[name]({ engine: on, fresh, train });
      reads = on.explain(body).result.map((result) => result.read());
    });
    return Promise.all(reads);
  };
  const fault = difference(await run(engine), await run(oracle));
  if (fault) throw new Error(`${name}: ${fault}`);
}

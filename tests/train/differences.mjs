// Holds each rule against central differences of its own op. Works in Node and in browsers.
//
// For a random cotangent c and a random direction d of one input, Σ c · (f(x + h·d) - f(x - h·d)) / 2h must be Σ d · grad.
// Both are sums of many terms with random signs, so they are compared with the root of the terms' summed squares.
import { createEngine } from "../../dist/index.js";
import { grad } from "../../dist/train.js";
import { makeCalls, seeded } from "./calls.mjs";

const TOLERANCE = 0.01;

async function check(engine, [given, f]) {
  const { smooth } = seeded(1);
  const inputs = Object.fromEntries(Object.entries(given).map(([name, { data, shape }]) => [name, { data, shape }]));
  const flat = (tensors) => engine.concat([f(tensors)].flat().map((y) => y.reshape([-1])));
  const upload = (arrays) => Object.fromEntries(Object.entries(arrays).map(([name, x]) => [name, engine.tensor(x)]));
  const valuesAt = (arrays) => engine.scope(() => [flat(upload(arrays)).read()])[0].then(({ data }) => data);

  const cotangent = smooth((await valuesAt(inputs)).length).data;
  const reads = engine.scope(() => {
    const { grads } = grad(engine, (tensors) => flat(tensors).mul(cotangent).sum(), inputs);
    return Object.entries(grads).map(([name, g]) => [name, g.read()]);
  });
  for (const [name, read] of reads) {
    const [{ data: slopes }, { data, shape, step }] = [await read, given[name]];
    const signs = smooth(data.length).data.map((value) => (value < 0 ? -1 : 1));
    const moved = (by) =>
      valuesAt({ ...inputs, [name]: { data: data.map((value, i) => value + by * signs[i]), shape } });
    const [up, down] = [await moved(step), await moved(-step)];
    let [measured, predicted, squares] = [0, 0, 0];
    for (const [i, weight] of cotangent.entries()) measured += (weight * (up[i] - down[i])) / (2 * step);
    for (const [i, slope] of slopes.entries())
      [predicted, squares] = [predicted + slope * signs[i], squares + slope * slope];
    if (!(Math.abs(measured - predicted) <= TOLERANCE * Math.sqrt(squares))) {
      throw new Error(
        `by ${name}, differences give ${measured} and the gradient ${predicted}, of size ${Math.sqrt(squares)}`,
      );
    }
  }
}

/** Resolves to the failures, the ops that were called, and where they ran. */
export default async function checkAll(options, rows) {
  const engine = await createEngine(options);
  const [failures, ops, inside] = [[], new Set(), engine[Symbol.for("strew.inside")]];
  for (const [name, make] of Object.entries(makeCalls(engine, rows))) {
    const [inputs, f] = make();
    const watched = (tensors) => {
      const { observer } = inside;
      inside.observer = observer ?? ((op) => ops.add(op));
      try {
        return f(tensors);
      } finally {
        inside.observer = observer;
      }
    };
    await check(engine, [inputs, watched]).catch((error) => failures.push(`${name}: ${error.message}`));
  }
  const { backend, threads } = engine;
  const { tensors } = engine.memory();
  engine.dispose();
  return { failures, ops: [...ops], backend, threads, tensors };
}

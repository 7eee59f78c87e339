// Holds each rule against central differences of its own op. Works in Node and in browsers.
//
// For a random cotangent c and a random direction d of one input, Σ c · (f(x + h·d) - f(x - h·d)) / 2h must be Σ d · grad.
// Both are sums of many terms with random signs, so they are compared with the root of the terms' summed squares.
import { createEngine } from "../../dist/index.js";
import { parameters, schNet } from "../../dist/nn.js";
import { binaryCrossEntropy, crossEntropy, grad } from "../../dist/train.js";
import { makeCalls, seeded } from "./calls.mjs";

const TOLERANCE = 0.01;

const flatten = (engine, results) => engine.concat([results].flat().map((y) => y.reshape([-1])));

/** A call whose results are the gradients of another's, so that checking it checks second derivatives. */
function differentiated(engine, [given, f]) {
  function loss(tensors) {
    const y = flatten(engine, f(tensors)).maximum(-1e4).add(0.5);
    return y.mul(y).mul(seeded(2).smooth(y.shape[0]).data).sum();
  }
  return [given, (tensors) => Object.values(grad(engine, loss, tensors).grads)];
}

/** Calls that are made of many ops, and that models are differentiated twice through. */
function wholeCalls(engine, own) {
  const { between, smooth } = seeded(3);
  const sizes = { hiddenChannels: 8, numFilters: 8, numInteractions: 2, numGaussians: 6, cutoff: 3 };
  const model = own(schNet(engine, own(parameters(engine)), "", sizes));
  return {
    // The last atom is out of reach, so every atom has padding among its neighbours.
    schNet: () => [
      { pos: between(0, 1.5, 5, 3) },
      ({ pos }) => model.forward([1, 6, 8, 1, 7], pos.add([[0], [0], [0], [0], [9]])),
    ],
    crossEntropy: () => [{ x: smooth(4, 3) }, ({ x }) => crossEntropy(engine, x, [0, 2, 1, 1], { mask: [1, 1, 0, 1] })],
    binaryCrossEntropy: () => [{ x: between(0.2, 2, 5) }, ({ x }) => binaryCrossEntropy(engine, x, [0, 1, 1, 0, 1])],
  };
}

async function check(engine, [given, f]) {
  const { smooth } = seeded(1);
  const inputs = Object.fromEntries(Object.entries(given).map(([name, { data, shape }]) => [name, { data, shape }]));
  const flat = (tensors) => flatten(engine, f(tensors));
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

/** Resolves to the failures, the ops that were called, and where they ran. `order` is 1, or 2 for second derivatives. */
export default async function checkAll(options, rows, order = 1) {
  const engine = await createEngine(options);
  const [failures, ops, inside, owned] = [[], new Set(), engine[Symbol.for("strew.inside")], []];
  const call = inside.call.bind(inside);
  inside.call = (op, ...args) => {
    ops.add(op);
    return call(op, ...args);
  };
  const calls = { ...makeCalls(engine, rows), ...wholeCalls(engine, (value) => owned[owned.push(value) - 1]) };
  for (const [name, make] of Object.entries(calls)) {
    const checked = check(engine, order === 2 ? differentiated(engine, make()) : make());
    await checked.catch((error) => failures.push(`${name}: ${error.message}`));
  }
  for (const value of owned) value.dispose();
  const { backend, threads } = engine;
  const { tensors } = engine.memory();
  engine.dispose();
  return { failures, ops: [...ops], backend, threads, tensors };
}

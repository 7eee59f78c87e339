// The corners of the ops that are compositions. The conformance cases have their usual calls.
import { deepEqual } from "node:assert/strict";
import { reduceGroup } from "../fuzz/model-formulas.mjs";
import { floats, gives, refuses, values } from "./check.mjs";

const is = async (tensor, want) => deepEqual(await values(tensor), want);
/** Small whole numbers, whose sums of products are exact. */
const wholes = (...shape) => ({
  data: Float32Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) => ((i * 7 + shape.length) % 11) - 5),
  shape,
});

/** Einstein's sum, one term at a time. `lengths` has each letter's, and an operand's axis of 1 is broadcast. */
function plainEinsum(inputs, output, xs, lengths) {
  const letters = Object.keys(lengths);
  const flat = (axes, shape, cell) => [...axes].reduce((at, letter, k) => at * shape[k] + (cell[letter] % shape[k]), 0);
  const shape = [...output].map((letter) => lengths[letter]);
  const out = Array(shape.reduce((a, b) => a * b, 1)).fill(0);
  function visit(cell, [letter, ...rest]) {
    if (letter) for (let i = 0; i < lengths[letter]; i++) visit({ ...cell, [letter]: i }, rest);
    else out[flat(output, shape, cell)] += xs.reduce((all, x, k) => all * x.data[flat(inputs[k], x.shape, cell)], 1);
  }
  visit({}, letters);
  return { shape, out };
}

export default {
  async "einsum agrees with a plain sum, however its axes lie"({ engine }) {
    const equations = `ij,jk->ik ji,jk->ki ij,kj->ik ji,kj->ik bij,bjk->kbi bi,bij->bj bij,bj->ib i,j->ji i,i-> ij-> ij->j
      iji->j iij,jk->ki iii->i ,ij->ji bij,bkj,l->lki i,j,ij-> ij,jk,kl,li-> bijk,jkl->lbi bi,bj->bij iz,zj->ij zi,zi->z`;
    const all = { b: 2, i: 3, j: 4, k: 5, l: 2, z: 0 };
    for (const equation of equations.split(/\s+/)) {
      const [left, output] = equation.split("->");
      const inputs = left.split(",");
      const lengths = Object.fromEntries(Object.entries(all).filter(([letter]) => left.includes(letter)));
      const xs = inputs.map((axes) => wholes(...[...axes].map((letter) => all[letter])));
      const [got, want] = [engine.einsum(equation, xs), plainEinsum(inputs, output, xs, lengths)];
      deepEqual(got.shape, want.shape, equation);
      await gives(got, want.out, 0);
    }
    const xs = [wholes(1, 3, 4), wholes(2, 2, 1, 5)];
    const want = plainEinsum(["bij", "lbjk"], "lbik", xs, { l: 2, b: 2, i: 3, j: 4, k: 5 });
    for (const equation of ["...ij, ...jk -> ...ik", "...ij,...jk"])
      await gives(engine.einsum(equation, xs), want.out, 0);
    deepEqual(engine.einsum("bA", [wholes(2, 3)]).shape, [3, 2]);
  },

  async "einsum takes the small products first, and refuses what it cannot read"({ engine }) {
    const long = engine.full([60_000], 1);
    await gives(engine.einsum("i,j,i,j->", [long, long, long, long]), [3.6e9]);
    const x = wholes(2, 3);
    for (const equation of ["ij->ii", "ij->k", "i.j", "ij,j", "i1", "ij->i->j", "......", "é"])
      await refuses(() => engine.einsum(equation, [x]), "BAD_ARGUMENT", /^einsum: .*equation/);
    for (const equation of ["i", "ijk", "ii"]) await refuses(() => engine.einsum(equation, [x]), "SHAPE_MISMATCH");
    await refuses(() => engine.einsum("ij,jk", [x, x]), "SHAPE_MISMATCH", /xs\[1\]/);
    await refuses(() => engine.einsum("i", [Int32Array.of(1)]), "UNSUPPORTED_DTYPE");
  },

  async "a norm neither overflows nor vanishes, and nor does its gradient"({ engine, train }) {
    for (const scale of [2 ** -120, 2 ** -49, 1, 2 ** 49, 2 ** 123]) {
      const x = floats([5 * scale, -12 * scale]);
      await gives(engine.norm(x).div(scale), [13], 1e-6);
      await gives(engine.normalize(x, { eps: 0 }), [5 / 13, -12 / 13]);
      await gives(train.grad(engine, ({ x }) => x.norm(), { x }).grads.x, [5 / 13, -12 / 13]);
    }
    await gives(engine.normalize([3e38, 3e38]), [Math.SQRT1_2, Math.SQRT1_2]);
    await is(engine.norm(floats([], 2, 0), { axis: 1 }), [0, 0]);
    await gives(engine.cast([3e4, 4e4], "float16").norm().cast("float32"), [5e4], 1e-3);
    await refuses(() => engine.norm([1], { p: 3 }), "BAD_ARGUMENT");
    await refuses(() => engine.norm([[1]], { axis: [1, -1] }), "BAD_ARGUMENT", /twice/);
  },

  async "clamp keeps the whole gradient of a value on its bound"({ engine, train }) {
    const { grads } = train.grad(engine, ({ x }) => x.clamp({ min: 0, max: 2 }).sum(), { x: [-1, 0, 1, 2, 3] });
    await is(grads.x, [0, 1, 1, 1, 0]);
    await is(engine.clamp(Int32Array.of(1, 9), { min: [[0], [7]], max: 5 }), [1, 5, 5, 5]);
    await refuses(() => engine.clamp([1], {}), "BAD_ARGUMENT");
    await refuses(() => engine.clamp(Int32Array.of(1), { min: 0.5 }), "BAD_ARGUMENT");
  },

  async "pieces and new axes"({ engine }) {
    const x = engine.arange(12);
    deepEqual(x.split({ sizes: Array(12).fill(1) }).length, 12);
    for (const options of [{ parts: 5 }, { sizes: [5, 6] }]) await refuses(() => x.split(options), "SHAPE_MISMATCH");
    for (const options of [{}, { parts: 0 }, { parts: 1, sizes: [12] }])
      await refuses(() => x.split(options), "BAD_ARGUMENT");
    await refuses(() => engine.arange(0).split({ parts: 2 ** 30 }), "TOO_LARGE");
    await is(engine.stack([1, 2]), [1, 2]);
    await refuses(() => engine.stack([[1], [1, 2]]), "SHAPE_MISMATCH");
    deepEqual(
      [x.unsqueeze(-1).shape, x.unsqueeze(0).shape, x.unsqueeze(0).squeeze(-2).shape],
      [[12, 1], [1, 12], [12]],
    );
    await refuses(() => x.squeeze(0), "SHAPE_MISMATCH");
    await refuses(() => x.unsqueeze(2), "BAD_ARGUMENT");
    await is(engine.oneHot([-1, 2], { size: 2, bounds: "skip" }), [0, 0, 0, 0]);
    await is(engine.oneHot([-1], { size: 2, bounds: "wrap" }), [0, 1]);
    await refuses(() => x.oneHot({ size: 11 }), "INDEX_OUT_OF_RANGE");
  },

  async "every reduction of floats can ignore NaN"({ engine }) {
    const groups = [[1e4 + 1, NaN, 1e4 + 4, 1e4 + 2], [NaN, NaN], [], [3, NaN]];
    const [x, index] = [groups.flat(), groups.flatMap((members, group) => members.map(() => group))];
    for (const reduce of ["sum", "mean", "prod", "min", "max", "replace", "var", "std", "logsumexp"]) {
      const options = { reduce, nan: "ignore", fill: 7 };
      const plain = (members) =>
        reduceGroup(
          members.map((value) => [value]),
          options,
          "float32",
        )?.[0];
      const want = groups.map((members) => plain(members) ?? 7);
      await gives(engine.scatter(x, index, options), want);
      await gives(engine.segmentReduce(x, [0, 4, 6, 6, 8], options), want);
      await gives(engine.scatter([...x, 5], [...index, -1], { ...options, bounds: "skip" }), want);
      if (/var|std|log/.test(reduce)) continue;
      const base = [2, 5, 6, NaN];
      const withBase = groups.map((members, group) => plain([base[group], ...members]));
      await gives(engine.scatter(x, index, { reduce, nan: "ignore", base }), withBase);
      await gives(engine.scatter(x, index, { reduce, nan: "ignore", base, includeSelf: false }), [want[0], 5, 6, 3]);
    }
    await is(engine.reduce([NaN], { nan: "ignore" }), [0]);
    await is(engine.cast([1, NaN, 2], "float16").mean({ nan: "ignore" }).cast("float32"), [1.5]);
    await refuses(() => engine.reduce(Int32Array.of(1), { nan: "ignore" }), "BAD_ARGUMENT");
  },

  async "a message that is NaN can be ignored, and spoils no gradient"({ engine, train }) {
    const graph = engine.graph({ src: [0, 1, 2, 1], dst: [0, 0, 0, 1], numNodes: 3 });
    const options = { reduce: "mean", nan: "ignore", fill: -1, bias: [10, 20] };
    const inputs = { x: floats([1, 2, NaN, 4, 5, 6], 3, 2), edge: [2, 3, NaN, 1] };
    const sent = ({ x, edge }) => engine.aggregate(graph, x, { ...options, edge });
    await gives(sent(inputs), [12, 28, 9, 24, 9, 19]);
    const { grads } = train.grad(engine, (given) => sent(given).sum(), inputs);
    await gives(grads.x, [2, 1, 0, 2.5, 0, 0]);
    await gives(grads.edge, [2, 2, 0, 4]);
    await gives(engine.aggregate(graph, null, { edge: inputs.edge, nan: "ignore" }), [5, 1, 0]);
  },
};

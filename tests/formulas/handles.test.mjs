// What the shared cases do not reach: the makers, the methods of a tensor, `item`, and long lists of plain numbers.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as strew from "strew";
import { ACTIVATIONS, BINARY, UNARY } from "../fuzz/model-formulas.mjs";
import { withPage } from "../support/browser.mjs";

const engine = await strew.createEngine({ backend: "wasm", threads: 1 });
const values = async (tensor) => [...(await tensor.read()).data];

function refuses(call, code, message = /./) {
  const { tensors, bytes } = engine.memory();
  assert.throws(call, { name: "StrewError", code, message });
  assert.deepEqual([engine.memory().tensors, engine.memory().bytes], [tensors, bytes]);
}

test("each method is the op of its name", async () => {
  const [x, n] = [
    engine.tensor([
      [0.5, 4],
      [3, 2],
    ]),
    engine.index([
      [7, -7],
      [0, 1],
    ]),
  ];
  const operand = (op) => (/^(not|and|or)$/.test(op) ? x.gt(2) : /floorDiv|mod/.test(op) ? n : x);
  const same = async (got, expected) => assert.deepEqual(await got.read(), await expected.read());
  for (const op of Object.keys(UNARY)) await same(operand(op)[op](), engine.unary(operand(op), { op }));
  for (const op of Object.keys(BINARY)) await same(operand(op)[op](1), engine.elementwise(operand(op), 1, { op }));
  for (const activation of Object.keys(ACTIVATIONS))
    await same(x.sub(1)[activation](), engine.activate(x.sub(1), { activation }));
  for (const reduce of ["sum", "mean", "prod", "min", "max", "var", "std", "logsumexp"]) {
    await same(x[reduce]({ axis: 1, keepDims: true }), engine.reduce(x, { reduce, axis: 1, keepDims: true }));
  }
  const others = {
    gather: [[1], { axis: 1 }],
    scatter: [[0, 0], { reduce: "max" }],
    linear: [x, { bias: [1, 2] }],
    matmul: [x, { transposeA: true }],
    softmax: [{ axis: 0 }],
    cast: ["int8"],
    slice: [{ start: 1 }],
    transpose: [],
    broadcastTo: [[3, 2, 2]],
  };
  for (const [op, args] of Object.entries(others)) await same(x[op](...args), engine[op](x, ...args));
  assert.deepEqual(await values(x.neg().leakyRelu({ slope: 2 })), [-1, -8, -6, -4]);
  assert.deepEqual(await values(x.argmin({ axis: 1 })), [0, 1]);

  const before = engine.memory().tensors;
  assert.equal(await x.argmax().item(), 1);
  assert.equal(engine.memory().tensors, before + 1);
});

test("a method refuses what its op would", () => {
  const x = engine.tensor([1, 2]);
  for (const options of [0, "max", [0], new Map(), /a/, x, { reduce: "max" }, { dim: 0 }])
    refuses(() => x.sum(options), "BAD_ARGUMENT");
  refuses(() => x.relu({ slope: 1 }), "BAD_ARGUMENT", /slope/);
  refuses(() => x.add(), "BAD_ARGUMENT", /b is missing/);
  refuses(() => x.floorDiv(2), "UNSUPPORTED_DTYPE", /"floorDiv" takes one of int32 int64/);
  refuses(() => x.exp.call({}), "BAD_ARGUMENT");
  assert.equal(x.replace, undefined);
  x.dispose();
  refuses(() => x.exp(), "DISPOSED");
});

test("item gives the value of one element", async () => {
  for (const [dtype, value] of [
    ["int64", -(2n ** 60n)],
    ["bool", 1],
    ["float16", 1.5],
    ["bfloat16", -3],
    ["float64", 0.1],
  ]) {
    const x = engine.full([1, 1], value, { dtype });
    const before = engine.memory().tensors;
    assert.equal(await x.item(), value);
    assert.equal(engine.memory().tensors, before);
  }
  for (const length of [0, 2]) await assert.rejects(engine.arange(length).item(), { code: "SHAPE_MISMATCH" });
  await assert.rejects(engine.full([], 1, { dtype: "complex64" }).item(), { code: "UNSUPPORTED_DTYPE" });
});

test("the makers refuse bad arguments", () => {
  const seed = 1;
  const bad = [
    () => engine.full([2]),
    () => engine.full(2, 0),
    () => engine.full([-1], 0),
    () => engine.full([2], 0.5, { dtype: "int32" }),
    () => engine.full([2], 1e300),
    () => engine.full([2], 2 ** 24 + 1),
    () => engine.arange(-1),
    () => engine.arange(1.5),
    () => engine.arange(0, 5),
    () => engine.random([2]),
    () => engine.random([2], { seed: -1 }),
    () => engine.random([2], { seed: 2 ** 32 }),
    () => engine.random([2], { seed, distribution: "poisson" }),
  ];
  for (const call of bad) refuses(call, "BAD_ARGUMENT");
  refuses(() => engine.full([2], 0, { dtype: "uint64" }), "UNSUPPORTED_DTYPE");
  const huge = [
    () => engine.arange(2 ** 30),
    () => engine.full([2 ** 20, 2 ** 20], 0),
    () => engine.random([2 ** 30], { seed }),
  ];
  for (const call of huge) refuses(call, "TOO_LARGE");
});

test("random numbers have the moments of their distribution, and seeds and neighbours are unrelated", async () => {
  const count = 200_000;
  // Each mean is of terms whose deviation is at most `spread`, and must lie within five standard errors.
  const near = async (terms, expected, spread) => {
    const mean = await terms.mean().item();
    assert.ok(Math.abs(mean - expected) < (5 * spread) / Math.sqrt(count), `${mean} is not near ${expected}`);
  };
  const [u, v] = [0, 1].map((seed) => engine.random([count], { seed }).sub(0.5));
  assert.ok((await u.min().item()) >= -0.5 && (await u.max().item()) < 0.5);
  await near(u, 0, 0.29);
  await near(u.pow(2), 1 / 12, 0.075);
  await near(u.mul(v), 0, 1 / 12);
  await near(u.slice({ start: 1 }).mul(u.slice({ end: -1 })), 0, 1 / 12);
  const normal = engine.random([count], { seed: 2 ** 32 - 1, distribution: "normal" });
  for (const [power, moment, spread] of [
    [1, 0, 1],
    [2, 1, 1.42],
    [3, 0, 3.9],
    [4, 3, 9.8],
  ])
    await near(normal.pow(power), moment, spread);
});

/** Runs in a page too. Resolves to the values of the makers, as text. */
async function make(backend, library = "/dist/index.js") {
  const own = await (await import(library)).createEngine({ backend, threads: 1 });
  const read = async (tensor) => (await tensor.read()).data.join(" ");
  const filled = ["bool", "int8", "uint16", "int64", "float32", "complex128"].map((dtype) =>
    own.full([7, 3], 1, { dtype }),
  );
  return {
    backend: own.backend,
    filled: await Promise.all(filled.map(read)),
    range: await read(own.arange(70_001)),
    uniform: await read(own.random([3, 23_001], { seed: 7 })),
    normal: await read(own.random([1001], { seed: 7, distribution: "normal" })),
  };
}

test("the makers give the same values on both back ends", async () => {
  const { normal, ...expected } = await make("wasm", "strew");
  assert.equal(expected.range, Array.from({ length: 70_001 }, (_, i) => i).join(" "));
  assert.deepEqual(
    expected.filled.map((list) => list.replaceAll(" ", "")),
    [...Array(5).fill("1".repeat(21)), "10".repeat(21)],
  );
  const [{ normal: other, ...got }, writes] = await withPage({}, async (page) => [
    await page.evaluate(make, "webgpu"),
    // The buffers that are written from the host, apart from the one that holds the parameters of dispatches.
    await page.evaluate(async () => {
      const own = await (await import("/dist/index.js")).createEngine({ backend: "webgpu" });
      const { queue } = own.device;
      let uploads = 0;
      queue.writeBuffer = (buffer, ...rest) => {
        uploads += Number(!(buffer.usage & GPUBufferUsage.UNIFORM));
        GPUQueue.prototype.writeBuffer.call(queue, buffer, ...rest);
      };
      const x = own
        .arange(4)
        .cast("float32")
        .add(own.full([4], 1))
        .add(own.random([4], { seed: 1 }).floor());
      const squares = own.where(x.gt(2), x, 0).pow(2);
      const counts = [uploads, own.tensor([1]) && uploads > 0];
      return [await squares.sum().item(), ...counts];
    }),
  ]);
  assert.deepEqual(got, { ...expected, backend: "webgpu" });
  const [left, right] = [normal.split(" "), other.split(" ")];
  assert.ok(left.every((value, i) => Math.abs(value - right[i]) < 2e-5));
  assert.deepEqual(writes, [25, 0, true]);
});

test('only a "wasm" engine takes float64 and int64 in a formula, and top-level calls find one', async () => {
  const auto = await strew.createEngine({ threads: 1 });
  for (const x of [Float64Array.of(2), BigInt64Array.of(2n)]) {
    assert.throws(() => auto.elementwise(x, 1, { op: "add" }), { code: "UNSUPPORTED_DTYPE", message: /"wasm"/ });
    assert.equal(await auto.where([1], x, 0).transpose().cast("float32").item(), 2);
    assert.equal(Number((await strew.unary(x, { op: "neg" })).data[0]), -2);
  }
  assert.throws(() => auto.cast([1], "float64"), { code: "UNSUPPORTED_DTYPE" });
});

test("the first of +0 and -0 wins a long min or max", async () => {
  for (const [first, later] of [
    [0, -0],
    [-0, 0],
  ]) {
    const x = new Float32Array(5000).fill(later).fill(first, 0, 18).fill(-1, 0, 17);
    assert.ok(Object.is(await engine.tensor(x).max().item(), first));
  }
});

test("long lists of plain numbers follow the rules of short ones", async () => {
  const rows = () => Array.from({ length: 40 }, (_, i) => [i, i + 0.5, 2 ** 30]);
  const spoiled = (row) => rows().toSpliced(30, 1, row);
  assert.deepEqual(await values(engine.tensor(rows())), rows().flat());
  assert.deepEqual(await values(engine.tensor(spoiled([1n, 2, 3]), { dtype: "float64" })), spoiled([1, 2, 3]).flat());
  const whole = Array.from({ length: 41 }, (_, i) => i - 3);
  for (const dtype of ["int8", "int32", "int64"])
    assert.deepEqual((await values(engine.tensor(whole, { dtype }))).map(Number), whole);
  refuses(() => engine.tensor(spoiled([1, 2])), "SHAPE_MISMATCH", /\[30\]/);
  refuses(() => engine.tensor(spoiled([1, "2", 3])), "BAD_ARGUMENT", /\[30\]\[1\]/);
  refuses(() => engine.tensor(spoiled([1, 2, 2 ** 24 + 1])), "BAD_ARGUMENT", /\[30\]\[2\] is 16777217/);
  for (const last of [0.5, NaN, 2 ** 31]) refuses(() => engine.index([...whole, last]), "BAD_ARGUMENT", /\[41\]/);
});

test("sin and cos reach 1 exactly, keep the sign of 0, and stay right far from it", async () => {
  for (const dtype of ["float32", "float64"]) {
    const of = (list) => engine.tensor(list, { dtype });
    assert.deepEqual(await values(of([0, Math.PI]).cos()), [1, -1]);
    assert.deepEqual(await values(of([-0, Math.PI / 2]).sin()), [-0, 1]);
    const far = [10_001, -3e6, 2 ** 29];
    const sines = await values(of([...far, 3e38]).sin());
    assert.ok(far.every((x, i) => Math.abs(sines[i] - Math.sin(x)) < 1e-6) && Math.abs(sines[3]) <= 1, `${sines}`);
  }
});

test("a method refuses the options that torch's has and strew's lacks", () => {
  const x = engine.tensor([1.26]);
  refuses(() => x.round({ decimals: 1 }), "BAD_ARGUMENT", /decimals/);
  refuses(() => x.add(1, { alpha: 2 }), "BAD_ARGUMENT", /alpha/);
});

test("plain truth values are bool to not, and and or", async () => {
  assert.deepEqual(await values(engine.unary([true, false], { op: "not" })), [0, 1]);
  assert.deepEqual(await values(engine.elementwise([true, false], [1, 1], { op: "and" })), [1, 0]);
});

test("the commonest powers are exact", async () => {
  const bases = [0, 0.25, 4, 10_000, Infinity];
  for (const exponent of [1, 2, 3, -1, 0.5]) {
    const expected = bases.map((base) => Math.fround(base ** exponent));
    assert.deepEqual(await values(engine.tensor(bases).pow(exponent)), expected);
    assert.deepEqual(await values(engine.elementwise(4, [[exponent]], { op: "pow" })), [4 ** exponent]);
  }
});

// Sums, products and means of integers are exact or an error, and no integer is divided by 0.
import { equal, filled, holds, ok, onSpareEngine, rejects, throws } from "../expect.mjs";

/** The class, the least value and the greatest value of each dtype. */
const INTEGERS = {
  bool: [Uint8Array, 0n, 1n],
  uint8: [Uint8Array, 0n, 255n],
  int16: [Int16Array, -32768n, 32767n],
  uint32: [Uint32Array, 0n, 2n ** 32n - 1n],
  int32: [Int32Array, -(2n ** 31n), 2n ** 31n - 1n],
  int64: [BigInt64Array, -(2n ** 63n), 2n ** 63n - 1n],
};
const [MOST, LEAST] = [2 ** 31 - 1, -(2 ** 31)];

const elementOf = (dtype) => (dtype === "int64" ? BigInt : Number);
const fits = (value, dtype) => !INTEGERS[dtype] || (INTEGERS[dtype][1] <= value && value <= INTEGERS[dtype][2]);
const arrayOf = (values, dtype) => ({ data: INTEGERS[dtype][0].from(values, elementOf(dtype)), dtype });
const overflows = (call, pattern) => rejects((async () => call().read())(), "ARITHMETIC", pattern);

/** Groups whose totals lie on either side of each limit, or pass far beyond one on the way. */
function groupsOf(dtype) {
  const [, least, most] = INTEGERS[dtype];
  const times = (count, ...values) => Array(count).fill(values).flat();
  const powers = [31, 32, 62, 63, 64, 65].flatMap((bits) => [times(bits, 2n), [-1n, ...times(bits, 2n)]]);
  return [
    ...[[], [most], [least], [most, 1n], [least, -1n], [most, most, least, least, 1n], [1n, 0n, 0n], [-7n, 2n, 1n]],
    ...[times(4, least), times(3, most), times(300, most, least), times(700, most), [least, -1n, -1n], ...powers],
    [...times(200, most), 0n, most],
    [3037000499n, 3037000499n],
    [3037000500n, 3037000500n],
  ].filter((group) => group.every((value) => fits(value, dtype)));
}

/** A bigint for an integer result, and otherwise a number. */
function totalOf(group, reduce, result) {
  const total = reduce === "prod" ? group.reduce((a, b) => a * b, 1n) : group.reduce((a, b) => a + b, 0n);
  const count = reduce === "mean" ? BigInt(group.length || 1) : 1n;
  if (result in INTEGERS) return total / count - (total % count < 0n ? 1n : 0n);
  return (result === "float32" ? Math.fround : Number)(Number(total) / Number(count));
}

async function checkTotals(engine, own, reduce, dtype) {
  const result = dtype ?? (reduce === "mean" ? "float32" : /32|64/.test(own) ? own : "int32");
  const scatter = (groups, fill) => {
    const index = groups.flatMap((group, number) => group.map(() => number));
    return engine.scatter(arrayOf(groups.flat(), own), index, { reduce, dtype, fill, size: groups.length });
  };
  const isGood = (group) => fits(totalOf(group, reduce, result), result);
  const good = groupsOf(own).filter(isGood);
  const { data, dtype: got } = await scatter(good, 77).read();
  equal(got, result, "the dtype");
  for (const [i, group] of good.entries()) {
    const want = elementOf(result)(group.length > 0 ? totalOf(group, reduce, result) : 77);
    // A product past 64 bits is rounded at each step.
    const slack = /float/.test(result) && reduce === "prod" && Math.abs(want) >= 2 ** 63 ? 1e-5 * Math.abs(want) : 0;
    const what = `the ${reduce} of ${own} [${group.slice(0, 5)}] (${group.length}) as ${result}`;
    if (!(slack > 0 && Math.abs(data[i] - want) <= slack)) equal(data[i], want, what);
  }
  const advice = result !== "int64" ? /"int64"/ : engine.backend === "wasm" ? /"float64"/ : /"float32"/;
  for (const group of groupsOf(own)) if (!isGood(group)) await overflows(() => scatter([[1n], group]), advice);
}

const ofEveryDtype = (reduce) =>
  onSpareEngine(async (engine) => {
    const others = engine.backend === "wasm" ? ["int64", "float32", "float64"] : ["int64", "float32"];
    for (const own of Object.keys(INTEGERS)) {
      if (own !== "int64" || reduce !== "mean") await checkTotals(engine, own, reduce);
      // Each of these is another shader to compile.
      if (engine.backend === "webgpu" && !/^int(32|64)/.test(own)) continue;
      for (const dtype of others) if (dtype !== own) await checkTotals(engine, own, reduce, dtype);
    }
  });

export default {
  "a sum of integers is exact or an error": ofEveryDtype("sum"),
  "a product of integers is exact or an error": ofEveryDtype("prod"),
  "a mean of integers is the true one, rounded": ofEveryDtype("mean"),

  "every op that totals follows the rules": onSpareEngine(
    async (engine) => {
      const [rows, width] = [70_000, 12];
      const x = engine.tensor(filled(Int16Array, rows * width, (i) => 30_000 - (i % width))).reshape([rows, width]);
      const [zeros, sum] = [new Int32Array(rows), (i) => rows * (30_000 - i)];
      await holds(x.sum({ axis: 0 }), sum);
      await holds(x.sum({ axis: 1 }), () => 360_000 - 66);
      await holds(x.mean({ axis: 1 }), () => 29_994.5);
      await holds(x.scatter(zeros), sum);
      await holds(engine.segmentReduce(x, [0, rows]), sum);
      await holds(
        engine.scatterElements(x, engine.full(x.shape, 0, { dtype: "int32" }), { reduce: "sum", size: 1 }),
        sum,
      );
      await holds(engine.scatterND(x, { data: zeros, shape: [rows, 1] }, { reduce: "sum", shape: [1, width] }), sum);
      await holds(x.cast("int32").gt(29_996).sum(), () => 4 * rows);
      await overflows(() => x.sum(), /^sum: .*int32/);
      await overflows(() => x.cast("int32").mul(30_000).sum({ axis: 1 }));
      await holds(engine.scatter(Int32Array.of(MOST, MOST), [0, 5], { size: 1, bounds: "skip" }), () => MOST);
      await holds(engine.scatter(Uint8Array.of(200, 100), [0, 0], { base: Uint8Array.of(1) }), () => 45);
      await holds(engine.reduce(Uint8Array.of(200, 100), { dtype: "uint8" }), () => 44);
    },
    ["wasm", "threads", "webgpu"],
  ),

  "a message does not wrap before it is totalled": onSpareEngine(async (engine) => {
    const graph = engine.graph({ src: [0, 0, 1, 1], dst: [0, 0, 0, 0], numSrc: 2, numDst: 1 });
    const pass = (x, edge, options) =>
      engine.aggregate(graph, Int32Array.from(x), { edge: Int32Array.from(edge), ...options });
    await holds(pass([MOST, MOST], [MOST, MOST, -MOST, 1 - MOST]), () => MOST);
    await holds(pass([MOST, -MOST], [5, 5, -5, -4], { combine: "add" }), () => 1);
    await holds(pass([MOST, 0], [LEAST, 0, 0, 1], { combine: "sub", dtype: "int64" }), () => 3n * 2n ** 31n - 3n);
    // The sum is 2⁶⁴, whose low 64 bits are 0.
    const lowest = [LEAST, LEAST, LEAST, LEAST];
    await overflows(() => pass([LEAST, LEAST], lowest));
    await overflows(() => pass([LEAST, LEAST], lowest, { dtype: "int64" }));
    await holds(pass([LEAST, LEAST], lowest, { reduce: "mean" }), () => 2 ** 62);
    await holds(pass([LEAST, LEAST], lowest, { reduce: "mean", dtype: "int64" }), () => 2n ** 62n);
    await holds(pass([LEAST, LEAST], lowest, { dtype: "int32" }), () => 0);
  }),

  "each running sum must fit, and nothing else": onSpareEngine(async (engine) => {
    const scan = (values, options) => engine.scan(Int32Array.from(values), options);
    const gives = (tensor, values) => holds(tensor, (i) => values[i]);
    const isWasm = engine.backend === "wasm";
    await gives(scan([MOST, LEAST, -MOST]), [MOST, -1, LEAST]);
    await overflows(() => scan([MOST, 1, -1]), isWasm ? /"int64"/ : /"float32"/);
    await overflows(() => scan([LEAST, -1]));
    await gives(scan([MOST, MOST], { offsets: [0, 1, 2] }), [MOST, MOST]);
    await gives(scan([MOST, 1, LEAST, -1], { exclusive: true, offsets: [0, 2, 4] }), [0, MOST, 0, LEAST]);
    await overflows(() => scan([MOST, 1, 0], { exclusive: true }));
    await gives(scan([MOST, 1], { dtype: "int32" }), [MOST, LEAST]);
    await gives(scan([2 ** 30, 2 ** 30], { dtype: "float32" }), [2 ** 30, 2 ** 31]);
    if (!isWasm) return throws(() => scan([1], { dtype: "int64" }), "UNSUPPORTED_DTYPE");
    await gives(scan([MOST, 1], { dtype: "int64" }), [2n ** 31n - 1n, 2n ** 31n]);
    await overflows(() => engine.scan(BigInt64Array.of(2n ** 62n, 2n ** 62n)), /"float64"/);
  }),

  "a divisor of 0 fails its own result only": onSpareEngine(async (engine) => {
    const [a, b] = [engine.index([[7], [-7]]), engine.index([2, 1, 0])];
    for (const op of ["floorDiv", "mod"]) {
      throws(() => a[op](0), "ARITHMETIC");
      await overflows(() => a[op](b).add(1), /b has a 0/);
      equal((await engine.arange(0).reshape([0, 1])[op](b).read()).shape, [0, 3]);
    }
    await holds(a.floorDiv(b.maximum(2)), (i) => (i < 3 ? 3 : -4));
    if (engine.backend === "webgpu") await rejects(engine.sync(), "ARITHMETIC");
  }),

  "a dtype with no meaning, and an empty axis with no fill, are refused": onSpareEngine(async (engine) => {
    const x = Int16Array.of(1, 2);
    for (const call of [
      () => engine.reduce(x, { dtype: "int8" }),
      () => engine.reduce(x, { reduce: "max", dtype: "int64" }),
      () => engine.reduce([1.5], { dtype: "int64" }),
      () => engine.scatter(x, [0, 0], { base: x, dtype: "int64" }),
      () => engine.reduce(BigInt64Array.of(1n), { reduce: "mean" }),
    ]) {
      throws(call, "BAD_ARGUMENT", /dtype/);
    }
    if (engine.backend === "webgpu") throws(() => engine.reduce(x, { dtype: "float64" }), "UNSUPPORTED_DTYPE");

    const empty = engine.full([2, 0], 1);
    for (const reduce of ["mean", "min", "max", "var", "std"]) {
      throws(() => empty[reduce]({ axis: 1 }), "BAD_ARGUMENT", /fill/);
      throws(() => empty[reduce](), "BAD_ARGUMENT", /fill/);
      ok(empty[reduce]({ axis: 0 }).shape[0] === 0, "no results along the other axis");
    }
    await holds(empty.mean({ axis: 1, fill: 3 }), () => 3);
    await holds(empty.prod({ axis: 1 }), () => 1);
    await holds(empty.argmax({ axis: 1 }), () => -1);
  }),
};

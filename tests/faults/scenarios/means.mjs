// The mean of integers in their own dtype is exact, and rounded down, however large their sum is.
import { filled, holds } from "../expect.mjs";

const on = ["wasm", "threads", "webgpu"];
const [MOST, LEAST] = [2n ** 63n - 1n, -(2n ** 63n)];

function floorMean(values) {
  const [sum, count] = [values.reduce((total, value) => total + BigInt(value), 0n), BigInt(values.length)];
  return sum / count - (sum % count < 0n ? 1n : 0n);
}

/** Column `c` of a test holds `columns[c](row)`. */
const INT64_COLUMNS = [
  () => 1766678400000000002n,
  (row) => MOST - BigInt(row % 3),
  (row) => LEAST + BigInt(row % 5),
  (row) => (row % 2 ? MOST : LEAST),
  (row) => BigInt.asIntN(64, BigInt(row + 1) * 0x9e3779b97f4a7c15n),
];

/** Scatters rows into groups of the given lengths, without a base, with one that counts and with one that does not. */
async function checkMeans(engine, Class, columns, lengths) {
  const width = columns.length;
  const index = Int32Array.from(lengths.flatMap((length, group) => new Array(length).fill(group))).reverse();
  const table = (rows) => ({
    data: filled(Class, rows * width, (i) => columns[i % width](Math.floor(i / width))),
    shape: [rows, width],
  });
  const [x, base] = [table(index.length), table(lengths.length)];
  const members = Array.from(base.data, () => []);
  for (const [i, value] of x.data.entries()) members[index[Math.floor(i / width)] * width + (i % width)].push(value);

  const element = Class === BigInt64Array ? BigInt : Number;
  const check = (options, first, empty) =>
    holds(engine.scatter(x, index, { reduce: "mean", ...options }), (i) =>
      element(members[i].length > 0 ? floorMean([...first(i), ...members[i]]) : empty(i)),
    );
  const [none, own] = [() => [], (i) => base.data[i]];
  const dtype = { BigInt64Array: "int64", Int32Array: "int32", Uint32Array: "uint32" }[Class.name];
  await check({ dtype, size: lengths.length, fill: element(9) }, none, () => 9);
  await check({ base, includeSelf: false }, none, own);
  await check({ base, includeSelf: true }, (i) => [own(i)], own);
}

export default {
  "an int64 mean is exact whatever the sum": {
    on,
    async run({ open }) {
      const engine = await open();
      await checkMeans(engine, BigInt64Array, INT64_COLUMNS.slice(0, 1), [300]);
      // Rows this wide are sorted, and then the longest group is cut into blocks.
      await checkMeans(engine, BigInt64Array, [...INT64_COLUMNS, ...INT64_COLUMNS], [300, 0, 1, 2, 140_001, 7]);

      const x = { data: BigInt64Array.of(MOST, MOST, MOST - 1n, LEAST, LEAST, -1n), shape: [2, 3] };
      const expected = [MOST, 0n, MOST - 1n, LEAST, 0n, -1n];
      await holds(
        engine.segmentReduce(x, [0, 2, 2, 3], { axis: 1, reduce: "mean", dtype: "int64" }),
        (i) => expected[i],
      );
    },
  },

  "a 32-bit mean is exact whatever the sum": {
    on,
    async run({ open }) {
      const engine = await open();
      const signed = [(row) => 2 ** 31 - 1 - (row % 3), (row) => -(2 ** 31) + (row % 5)];
      await checkMeans(engine, Int32Array, signed, [300, 0, 70_001]);
      await checkMeans(engine, Uint32Array, [(row) => 2 ** 32 - 1 - (row % 3)], [300, 0, 70_001]);
    },
  },
};

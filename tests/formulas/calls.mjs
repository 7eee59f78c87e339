// Valid calls of the ops that take no index, at sizes on both sides of each boundary in their kernels.
import { ACTIVATIONS, BINARY, listOf, UNARY } from "../fuzz/model-formulas.mjs";

const CLASSES = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex128: Float64Array,
};

let state = 1;
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

/** By default whole numbers from -8 to 8, whose sums are exact in any order and have many ties. */
function array(shape, dtype = "float32", value = () => Math.floor(random() * 17) - 8) {
  const length = shape.reduce((product, size) => product * size, dtype === "complex128" ? 2 : 1);
  const convert = { int64: BigInt, bool: (number) => Number(number > 0) }[dtype] ?? Number;
  return { data: new CLASSES[dtype](listOf(length, (i) => convert(value(i)))), shape, dtype };
}

const SPECIAL = [0, -0, 1, -1, 2, -2, 0.5, -0.5, 1.5, -2.5, 3, -3, 200, -200, 3e38, -3e38, Infinity, -Infinity, NaN];
const listed = (values, dtype, shape = [values.length]) => array(shape, dtype, (i) => values[i]);
const signed = () => (random() < 0.5 ? -1 : 1);

/** The contract's bound for a rounded result, as [relative, absolute]. With no bound, values are equal. */
const ROUNDED = [1e-5, 1e-6];
const DOUBLE = [1e-12, 1e-15];
const SUMMED = [2e-5, 2e-5];

/** Each generator yields [op, args, bound]. `isGpu` leaves out what only wasm takes, or leaves to the device. */
export const FAMILIES = {
  *functions(isGpu) {
    for (const [dtype, bound] of isGpu
      ? [["float32", ROUNDED]]
      : [
          ["float32", ROUNDED],
          ["float64", DOUBLE],
        ]) {
      const sweep = (value) => array([4001], dtype, value);
      const [wide, near] = [sweep(() => signed() * 10 ** (60 * random() - 30)), sweep(() => 12 * random() - 6)];
      const ranges = {
        exp: [sweep(() => 175 * random() - 87)],
        log: [wide, sweep(() => 1 + (random() - 0.5) / 10 ** (6 * random()))],
        asin: [sweep(() => signed() * (1 - 10 ** (-7 * random()))), wide],
        tan: [sweep(() => 2e4 * random() - 1e4)],
        sin: [sweep(() => 2e4 * random() - 1e4), sweep((i) => (i - 2000) * 1.5 * Math.PI)],
      };
      for (const op of Object.keys(UNARY).filter((name) => name !== "not")) {
        const isLeft = isGpu && /floor|ceil|round/.test(op);
        const far = ranges[{ cos: "sin", acos: "asin" }[op] ?? op] ?? [wide];
        const special = SPECIAL.filter((x) => !(/^(sin|cos|tan)/.test(op) && Math.abs(x) === 3e38));
        for (const x of [near, ...far, ...(isLeft ? [] : [listed(special, dtype)])])
          yield ["unary", [x, { op }], bound];
      }
      // Results from 1e-37 to 1e37, from bases of every size and bases near 1.
      const bases = sweep((i) => (i % 2 ? 10 ** (40 * random() - 20) : 0.7 + 0.72 * random()));
      const exponents = sweep((i) => (170 * random() - 85) / Math.log(bases.data[i]));
      yield ["elementwise", [bases, exponents, { op: "pow" }], bound];
      yield ["elementwise", [near, sweep((i) => (i % 11) - 3), { op: "pow" }], bound];
      yield ["elementwise", [near, 2, { op: "pow" }], bound];
      const pairs = [listed(SPECIAL, dtype, [SPECIAL.length, 1]), listed(SPECIAL, dtype)];
      for (const op of ["minimum", "maximum", "eq", "ne", "lt", "le", "gt", "ge"])
        yield ["elementwise", [...pairs, { op }]];
      for (const op of ["atan2", "mod"]) {
        const others = sweep(() => signed() * 10 ** (12 * random() - 6));
        for (const args of [pairs, [wide, others], [near, others]]) yield ["elementwise", [...args, { op }], bound];
      }
      const tame = SPECIAL.filter((x) => Math.abs(x) !== 3e38);
      yield ["elementwise", [listed(tame, dtype, [tame.length, 1]), listed(tame, dtype), { op: "pow" }], bound];
    }
    const ends = [0, 1, -1, 2, -3, 7, 2 ** 24 + 1, 2 ** 31 - 2, 2 ** 31 - 1, 1 - 2 ** 31, -(2 ** 31)];
    for (const op of ["floorDiv", "mod"])
      yield ["elementwise", [listed(ends, "int32", [ends.length, 1]), listed(ends.slice(1), "int32"), { op }]];
    const x = array([4001], "float32", (i) => signed() * (i % 2 ? 12 * random() : 10 ** (10 * random() - 6)));
    for (const activation of Object.keys(ACTIVATIONS)) yield ["activate", [x, { activation }], ROUNDED];
  },

  *broadcasts(isGpu) {
    const pairs = [
      [[4099], []],
      [
        [2049, 2],
        [2049, 1],
      ],
      [[1400, 3], [3]],
      [
        [700, 3, 5],
        [700, 3, 1],
      ],
      [
        [130, 8, 8],
        [8, 8],
      ],
      [
        [37, 1],
        [1, 300],
      ],
      [
        [3, 2052],
        [3, 1],
      ],
      [
        [5, 1, 7, 1],
        [6, 1, 36],
      ],
      [
        [2, 1, 2, 1, 2, 1, 2, 1],
        [3, 1, 3, 1, 3, 1, 4],
      ],
      [[40, 1433], [1433]],
      [
        [0, 3],
        [1, 3],
      ],
    ];
    const names = Object.keys(BINARY).filter((op) => !/div|pow|atan2|and|or/.test(op) || op === "floorDiv");
    const dtypes = ["float32", "uint8", "int16", "int64", "complex128"];
    for (const [k, [a, b]] of pairs.entries()) {
      yield ["elementwise", [array(a), array(b), { op: "sub" }]];
      const second = (shape, dtype, op) =>
        array(shape, dtype, /floorDiv|mod/.test(op) ? (i) => (i % 9) - 4 || 5 : undefined);
      yield ["elementwise", [array(b, "int32"), second(a, "int32", names[k + 2]), { op: names[k + 2] }]];
      yield ["elementwise", [array(a, "bool"), array(b, "bool"), { op: k % 2 ? "and" : "lt" }]];
      if (!isGpu) yield ["elementwise", [array(a, "int64"), second(b, "int64", names[k]), { op: names[k] }]];
      for (const dtype of [dtypes[k % 5], dtypes[(k + 2) % 5]]) {
        yield ["where", k % 2 ? [array(b, "bool"), array(a, dtype), 7] : [array(a, "bool"), 3, array(b, dtype)]];
      }
    }
  },

  *casts(isGpu) {
    const dtypes = Object.keys(CLASSES).filter((dtype) => dtype !== "complex128" && !(isGpu && dtype === "float64"));
    for (const [j, from] of dtypes.entries()) {
      const value = (i) =>
        /float/.test(from) ? (SPECIAL[i] ?? signed() * 2 ** (40 * random())) : Math.floor(random() * 600 - 300);
      for (const [k, to] of dtypes.entries()) {
        if (!isGpu || from === "float32" || (j + k) % 3 === 0)
          yield ["cast", [array([1028 + (k % 2)], from, value), to], /float/.test(to) && [6e-8, 0]];
      }
    }
    // Integers of every length, with those at and beside a tie. Number holds them exactly, so there is one rounding.
    for (const [dtype, bits] of Object.entries({ uint32: 32, int32: 31, int64: 53 })) {
      const value = (i) => {
        const step = 2 ** (i % (bits - 23));
        const tie = (2 ** 23 + Math.floor(random() * (2 ** 23 - 1)) + 0.5) * step;
        return (
          Math.floor(i % 2 ? tie + ((i >> 1) % 3) - 1 : random() * 2 ** (bits * random())) *
          (bits === 32 ? 1 : signed())
        );
      };
      yield ["cast", [array([4001], dtype, value), "float32"]];
    }
    const doubles = array([1001], "float64", () => signed() * 10 ** (70 * random() - 35));
    yield ["cast", [doubles, "float32"], [6e-8, 0]];
  },

  *reductions(isGpu) {
    const shapes = [
      [[70_001], 0],
      [[1100, 3], 0],
      [[3, 4100], 1],
      [[9001, 2], 1],
      [[700, 7], 1],
      [[300, 40], 1],
      [[9, 255], 1],
      [[9, 600], 1],
      [[1100, 68], 0],
      [[130, 520], 0],
      [[50, 33, 5], 1],
      [[9, 70, 20], 1],
      [[5, 0, 2], 1],
      [[0, 4], 1],
      [[20, 30, 4], undefined],
    ];
    for (const [k, [shape, axis]] of shapes.entries()) {
      const other = ["int32", "uint8", "int64", "int16"][k % 4];
      yield ["reduce", [array(shape), { axis, keepDims: k % 2 === 0 }]];
      yield [
        "reduce",
        [array(shape, other), { axis, fill: 0, ...(k % 3 ? { reduce: "mean", dtype: other } : { reduce: "min" }) }],
      ];
      yield [
        "reduce",
        [array(shape, "float32", () => 1000 + random()), { axis, fill: 2, reduce: k % 2 ? "var" : "logsumexp" }],
        SUMMED,
      ];
      const rare = array(shape, "float32", () => (random() < 0.002 ? NaN : Math.floor(1e4 * random() ** 4) - 9990));
      yield ["reduceArg", [rare, { axis, reduce: k % 2 ? "min" : "max", nan: k % 3 ? "ignore" : "propagate" }]];
      yield ["reduce", [rare, { axis, fill: 2, reduce: "max" }]];
      if (!isGpu)
        yield ["reduce", [array(shape, "float64", () => 1 + random() / 1e3), { axis, reduce: "prod" }], [1e-10, 0]];
      const scores = array(shape, "float32", () => (random() < 0.1 ? -Infinity : 500 + 9 * random()));
      yield ["softmax", [scores, { axis, log: k % 2 === 0 }], SUMMED];
    }
    for (const width of [1, 2, 3, 4, 5, 23, 24, 25, 26, 27, 64, 1025, 2049, 70_001]) {
      const shape = [Math.ceil(5000 / width) + 1, width];
      const parts = width % 3 ? { weight: array([width]), bias: array([width]) } : { eps: 0.01 };
      yield [
        "layerNorm",
        [array(shape, "float32", (i) => 1e4 + 3 * (i % width > 0) + 2 * random()), parts],
        [1e-4, 1e-4],
      ];
      const scores = array(shape, "float32", (i) => (i < width ? -Infinity : i === width ? NaN : 9 * random()));
      yield ["softmax", [scores, { log: width % 2 === 0 }], SUMMED];
    }
  },

  *products(isGpu) {
    const sizes = [
      [[], [], 1, 9000, 1],
      [[], [], 1030, 3, 1],
      [[], [], 70, 37, 3],
      [[], [], 2, 50, 601],
      [[], [], 515, 20, 9],
      [[], [], 9, 3, 1030],
      [[], [], 20, 8200, 12],
      [[], [], 133, 260, 68],
      [[], [], 5, 2050, 70],
      [[300], [300], 3, 3, 3],
      [[3, 1], [2], 24, 130, 20],
      [[], [2], 5, 0, 9],
      [[0], [], 4, 4, 4],
      [[3, 1], [2100], 2, 3, 2],
      [[700], [], 7, 5, 9],
      [[], [], 5, 300, 1030],
      [[], [], 66_001, 3, 4],
    ];
    for (const [k, [left, right, rows, depth, columns]] of sizes.entries()) {
      // A pipeline for tiles is slow to compile, so a GPU takes one of the four forms at each size.
      for (const form of isGpu ? [k % 4] : [0, 1, 2, 3]) {
        const [transposeA, transposeB] = [form % 2 === 1, form > 1];
        const a = array([...left, ...(transposeA ? [depth, rows] : [rows, depth])]);
        const b = array([...right, ...(transposeB ? [columns, depth] : [depth, columns])]);
        yield ["matmul", [a, b, { transposeA, transposeB }]];
      }
    }
  },

  *moves() {
    const shapes = [
      [3001, 3],
      [4, 2100],
      [67, 131],
      [33, 5, 18],
      [6, 7, 4, 9],
      [2, 3, 2, 3, 2, 3, 2, 17],
      [20, 3, 300],
      [3, 0, 2],
    ];
    for (const [k, shape] of shapes.entries()) {
      for (const dtype of ["float32", ["uint8", "int16", "int64", "complex128"][k % 4]]) {
        const [x, axis] = [array(shape, dtype, (i) => i % 251), (k + dtype.length) % shape.length];
        yield ["transpose", [x, {}]];
        yield ["transpose", [x, { axes: shape.map((_, j) => (j < 2 ? 1 - j : j)) }]];
        yield ["slice", [x, { axis, start: 1, end: k % 2 ? -1 : 1e9, step: 1 + (k % 3) }]];
        yield [
          "concat",
          [[x, array(shape.toSpliced(axis, 1, 1), dtype), array(shape.toSpliced(axis, 1, 0), dtype), x], { axis }],
        ];
        yield ["broadcastTo", [array(shape.toSpliced(axis, 1, 1), dtype), shape]];
      }
    }
  },
};

/** Jobs that are large enough for threads to share. */
export function* largeCalls() {
  const floats = (...shape) => array(shape, "float32", random);
  const [narrow, wide] = [floats(200_003, 3), floats(2101, 300)];
  yield ["unary", [narrow, { op: "sin" }]];
  yield ["elementwise", [narrow, floats(200_003, 1), { op: "mul" }]];
  yield ["where", [array([300], "bool"), wide, 0]];
  yield ["cast", [array([300_001]), "int8"]];
  for (const x of [narrow, wide]) {
    for (const axis of [0, 1]) yield ["reduce", [x, { axis }]];
    yield ["reduceArg", [x, { axis: 1, reduce: "max" }]];
    yield ["softmax", [x, {}]];
    yield ["layerNorm", [x, { eps: 0.01 }]];
    yield ["transpose", [x, {}]];
  }
  yield ["softmax", [floats(9000, 6, 10), { axis: 1 }]];
  yield ["matmul", [narrow, narrow, { transposeA: true }]];
  yield ["matmul", [wide, floats(300, 20), {}]];
  yield ["matmul", [floats(100_003, 3, 3), floats(100_003, 3, 1), {}]];
  yield ["sort", [narrow, {}]];
  yield ["matmul", [floats(8, 300), wide, { transposeB: true }]];
}

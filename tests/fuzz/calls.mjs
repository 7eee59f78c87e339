// Small valid calls of every op, and ways to spoil them.
import fc from "fast-check";
import { ORDER_CALLS, ORDER_KEYS } from "./order.mjs";

const matrix = () => ({ data: new Float32Array([1, -2, 3, 0.5, 4, -1]), shape: [3, 2] });
const counts = () => ({ data: [1, 2, 3, 4, 5, 6], shape: [3, 2], dtype: "int32" });
const cells = () => [
  [0, 2],
  [1, 1],
  [0, 1],
];
const graph = () => ({ src: [0, 1, 2, 2], dst: new Int32Array([1, 2, 0, 1]), numNodes: 3 });
const weights = () => [2, 1, 0.5, 4];
const relations = () => [
  { graph: graph(), srcType: "a", dstType: "d" },
  {
    graph: {
      edgeIndex: [
        [0, 2],
        [0, 0],
      ],
      numSrc: 3,
      numDst: 3,
    },
    srcType: "b",
    dstType: "d",
  },
];
const winners = () => ({
  d: {
    arg: [
      [0, 1],
      [1, 0],
      [-1, 1],
    ],
    argNode: cells(),
    argRelation: [
      [1, 0],
      [0, 0],
      [-1, 1],
    ],
  },
});

export const CALLS = {
  ...ORDER_CALLS,
  gather: () => [matrix(), [2, 0], { axis: 0, bounds: "skip" }],
  gatherElements: () => [counts(), cells(), {}],
  gatherND: () => [
    matrix(),
    [
      [2, 1],
      [0, 0],
    ],
    { bounds: "wrap" },
  ],
  scatter: () => [counts(), new Uint8Array([1, 0, 1]), { reduce: "mean" }],
  scatterArg: () => [matrix(), [1, 0, 1], { reduce: "max", size: 3 }],
  scatterElements: () => [matrix(), cells(), { reduce: "sum", base: matrix() }],
  scatterND: () => [
    [5, 6],
    [
      [2, 1],
      [0, 0],
    ],
    { reduce: "replace", shape: [3, 2] },
  ],
  segmentReduce: () => [matrix(), [0, 2, 2, 3], { reduce: "var" }],
  segmentArg: () => [counts(), [0, 1, 3], { reduce: "min" }],
  segmentExpand: () => [matrix(), [0, 2, 2, 3], {}],
  scatterSoftmax: () => [matrix(), [1, 0, 1], { log: true }],
  segmentSoftmax: () => [matrix(), [0, 1, 3], {}],
  edgeSoftmax: () => [graph(), weights()],
  aggregate: () => [graph(), matrix(), { edge: weights(), reduce: "mean" }],
  aggregateArg: () => [graph(), matrix(), { reduce: "max" }],
  attend: () => [graph(), matrix(), { source: [1, 0, 2], edge: weights(), negativeSlope: 0.5, bias: [1, 2] }],
  edgeApply: () => [graph(), matrix(), matrix(), { op: "dot" }],
  edgeNormalize: () => [graph(), weights(), { by: "symmetric" }],
  aggregateHetero: () => [relations(), { a: matrix(), b: cells() }, {}],
  aggregateHeteroArg: () => [relations(), { a: matrix(), b: matrix() }, { reduce: "min" }],
  argBackward: () => [matrix(), cells(), { size: 3 }],
  heteroNodeBackward: () => [relations(), { d: matrix() }, winners()],
  heteroEdgeBackward: () => [relations(), { d: matrix() }, winners()],
  linear: () => [matrix(), cells(), { bias: [1, 2, 3], activation: "leakyRelu" }],
  elementwise: () => [matrix(), [1, 2], { op: "sub" }],
  activate: () => [matrix(), { activation: "elu" }],
  cast: () => [counts(), "float32"],
  unary: () => [matrix(), { op: "abs" }],
  where: () => [{ data: [1, 0], dtype: "bool" }, counts(), -1],
  matmul: () => [matrix(), [cells(), cells()], { transposeA: true }],
  layerNorm: () => [matrix(), { weight: [1, 2], bias: [0, 3], eps: 0.5 }],
  reduce: () => [counts(), { axis: 1, keepDims: true, reduce: "mean" }],
  reduceArg: () => [matrix(), { reduce: "min" }],
  softmax: () => [matrix(), { axis: 0 }],
  concat: () => [[counts(), cells()], { axis: 1 }],
  slice: () => [matrix(), { start: -2, step: 2 }],
  transpose: () => [counts(), { axes: [1, 0] }],
  broadcastTo: () => [
    [1, 2],
    [3, 2],
  ],
};

const KEYS = `axis bounds fill size reduce nan correction base includeSelf shape dims dtype type data batchDims log edge
  combine op by activation slope bias source target negativeSlope keepDims start end step axes transposeB weight eps seed
  numNodes numSrc numDst edgeIndex length threads backend locateFile ${ORDER_KEYS}`.split(/\s+/);
const WORDS =
  `sum mean prod min max replace var std logsumexp wrap skip error ignore add sub mul div dot dst src relu tanh
  gelu neg round log isNaN pow mod minimum ge or
  sigmoid bool uint8 int16 int64 float16 bfloat16 float32 float64 complex64 uint64 winner divOrZero sqrt a d __proto__`.split(
    /\s+/,
  );
/** Sizes are small, or so large that they are refused at once. */
const NUMBERS = [
  -4,
  -2,
  -1,
  -0,
  0,
  1,
  2,
  3,
  4,
  6,
  0.5,
  2 ** 31,
  -(2 ** 31) - 1,
  2 ** 32,
  2 ** 53,
  NaN,
  Infinity,
  -Infinity,
];
const CLASSES = [
  Uint8Array,
  Uint8ClampedArray,
  Int8Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
];

function throwing() {
  throw new Error("from a getter");
}

const ODDITIES = [
  () => Symbol("odd"),
  () => () => {},
  () => new Map([["axis", 1]]),
  () => new ArrayBuffer(8),
  () => new DataView(new ArrayBuffer(8)),
  () => new BigUint64Array(3),
  () => new BigInt64Array([0n, 1n, 2n ** 62n]),
  () => 2n ** 64n,
  () => 1n,
  () => new Array(2 ** 32 - 1),
  () => Object.defineProperty({}, "data", { get: throwing, enumerable: true }),
  () => new Proxy({}, { get: throwing, has: throwing, ownKeys: throwing, getPrototypeOf: throwing }),
  () => new Proxy([], { get: throwing }),
  () => {
    const cycle = [];
    cycle.push(cycle);
    return cycle;
  },
  matrix,
  counts,
  cells,
  graph,
];

const small = fc.integer({ min: -1, max: 4 });
const made = (arbitrary) =>
  arbitrary.map((value) =>
    Object.assign(() => structuredClone(value), { [fc.toStringMethod]: () => fc.stringify(value) }),
  );

/** Functions that make a value, so that a call can be made afresh. */
export const junk = fc.oneof(
  { arbitrary: made(fc.constantFrom(...NUMBERS)), weight: 4 },
  { arbitrary: made(fc.constantFrom(...WORDS)), weight: 3 },
  made(fc.constantFrom(undefined, null, true, false)),
  made(fc.array(small, { maxLength: 6 })),
  made(
    fc
      .tuple(fc.constantFrom(...CLASSES), fc.array(fc.nat(3), { maxLength: 6 }))
      .map(([Class, values]) => Class.from(values)),
  ),
  made(
    fc.anything({ maxDepth: 2, maxKeys: 3, key: fc.constantFrom(...KEYS), values: [small, fc.string(), fc.boolean()] }),
  ),
  fc.constantFrom(...ODDITIES),
);

export const spoilers = fc.array(
  fc.record({ place: fc.nat(), key: fc.option(fc.constantFrom(...KEYS), { freq: 2 }), make: junk }),
  { maxLength: 3 },
);

/** Puts each spoiler's value in place of some part of `args`, or beside it under a new key. */
export function spoil(args, list) {
  const places = [];
  const visit = (node) => {
    for (const key of Object.keys(node)) {
      places.push([node, key]);
      if (typeof node[key] === "object") visit(node[key]);
    }
  };
  visit(args);
  places.push([args, args.length]);
  const objects = places.map(([node, key]) => node[key]).filter((node) => node?.constructor === Object);
  for (const { place, key, make } of list) {
    const [node, slot] =
      key === null || objects.length === 0
        ? places[place % places.length]
        : [objects.at(-1 - (place % 2 ? 0 : place % objects.length)), key];
    const value = make();
    if (!ArrayBuffer.isView(node)) node[slot] = value;
    else if (typeof value === "number" && !(Math.abs(value) > 9)) node[slot] = value;
  }
  return args;
}

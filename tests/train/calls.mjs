// A call for each gradient rule, on seeded data. `rows` is how long the long axis is. Works in Node and in browsers.
//
// A call is [inputs, f]. Smooth inputs are waves. Where the order of values matters they are `apart`: whole numbers that
// all differ, so that a small step changes no winner.

function generator(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export const countOf = (shape) => shape.reduce((a, b) => a * b, 1);

export function seeded(seed) {
  const next = generator(seed);
  const array = (Class, shape, value) => ({ data: Class.from({ length: countOf(shape) }, value), shape });
  const between = (low, high, ...shape) => ({
    ...array(Float32Array, shape, () => low + (high - low) * next()),
    step: 2 ** -7,
  });
  return {
    between,
    smooth: (...shape) => between(-1, 1, ...shape),
    /** Away from the kinks at whole and half numbers. */
    clear: (...shape) => ({
      ...array(Float32Array, shape, () => Math.floor(8 * next() - 4) / 2 + 0.1 + 0.3 * next()),
      step: 2 ** -7,
    }),
    apart(...shape) {
      const made = array(Float32Array, shape, (_, i) => i + 1);
      for (let i = made.data.length - 1; i > 0; i--) {
        const j = Math.floor(next() * (i + 1));
        [made.data[i], made.data[j]] = [made.data[j], made.data[i]];
      }
      return { ...made, step: 0.25 };
    },
    /** Most entries name group 1, which makes it longer than a block. Group 0 is empty. */
    index: (size, ...shape) =>
      array(Int32Array, shape, () => (next() < 0.95 ? 1 : 1 + Math.floor(next() * (size - 1)))),
    even: (size, ...shape) => array(Int32Array, shape, () => Math.floor(next() * size)),
  };
}

const UNARY = ["neg", "abs", "sign", "floor", "ceil", "round", "exp", "expm1", "sin", "cos", "atan", "erf"];
const ACTIVATIONS = ["relu", "elu", "leakyRelu", "sigmoid", "tanh", "gelu", "silu", "softplus"];

export function makeCalls(engine, rows) {
  const { between, smooth, clear, apart, index, even } = seeded(rows);
  const [calls, size, few] = [{}, 301, Math.ceil(rows / 16)];
  const [groups, offsets] = [index(size, rows), [0, 0, 3, rows - 300, rows - 299, rows]];
  const valuesFor = (reduce, ...shape) => {
    if (/min|max/.test(reduce)) return apart(...shape);
    // The std of two values has a kink where they meet, and the step must not cross it.
    if (reduce === "std") return { ...smooth(...shape), step: 2 ** -11 };
    return reduce === "prod" ? between(0.999, 1.001, ...shape) : smooth(...shape);
  };
  // A long product is far from linear unless the step is small, and then rounding hides it.
  const indexFor = (reduce, ...shape) => (reduce === "prod" ? even(size, ...shape) : index(size, ...shape));

  for (const op of [...UNARY, ...ACTIVATIONS]) calls[op] = () => [{ x: clear(rows) }, ({ x }) => x[op]()];
  for (const op of ["sqrt", "rsqrt", "log", "log1p"])
    calls[op] = () => [{ x: between(0.5, 2, rows) }, ({ x }) => x[op]()];
  for (const op of ["add", "sub", "mul", "div", "pow", "atan2"]) {
    calls[op] = () => [{ a: between(0.5, 2, few, 1, 5), b: between(0.5, 2, 3, 1) }, ({ a, b }) => a[op](b)];
  }
  for (const op of ["minimum", "maximum"])
    calls[op] = () => [{ x: apart(2, rows) }, ({ x }) => x.slice({ end: 1 })[op](x.slice({ start: 1 }))];
  for (const op of ["tan", "asin", "acos"]) calls[op] = () => [{ x: between(-0.7, 0.7, rows) }, ({ x }) => x[op]()];
  calls.mod = () => [
    { a: between(4.5, 5.5, few, 3), b: between(1.9, 2.1, 3) },
    ({ a, b }) => [a.mod(b), a.mod(b.neg())],
  ];
  calls.clamp = () => [{ x: clear(few, 3), max: between(0.98, 1.02, 3) }, ({ x, max }) => x.clamp({ min: -0.5, max })];
  calls.vectors = () => [
    { a: between(0.5, 2, few, 3), b: smooth(3) },
    ({ a, b }) => [a.norm({ axis: 1 }), a.normalize(), a.cross(b), engine.einsum("ni,j,nj->in", [a, b, a])],
  ];
  calls.histogram = () => [
    { weights: smooth(rows) },
    ({ weights }) => engine.histogram(groups, { bins: 20, range: [0, 250], weights }),
  ];
  calls.pieces = () => [
    { x: smooth(few, 4) },
    ({ x }) => engine.stack(x.slice({ step: -1 }).split({ parts: 2, axis: 1 })).var({ axis: [0, 2] }),
  ];
  calls.where = () => [
    { a: smooth(rows, 3), b: smooth(3) },
    ({ a, b }) => engine.where(engine.index(groups).eq(1).reshape([rows, 1]), a, b),
  ];
  calls.moves = () => [
    { a: smooth(few, 3, 5), b: smooth(1, 2, 5) },
    ({ a, b }) =>
      engine
        .concat([a.cast("float32"), b.broadcastTo([few, 2, 5])], { axis: -2 })
        .transpose({ axes: [2, 0, 1] })
        .slice({ axis: 1, start: 3, step: 2 }),
  ];

  calls.gather = () => [{ x: smooth(2, size, 3) }, ({ x }) => x.gather(groups, { axis: 1 })];
  const [elements, coordinates, batched] = [index(size, few, 5), even(7, rows, 2), even(7, 7, few, 1)];
  calls.gatherElements = () => [{ x: smooth(size, 6) }, ({ x }) => engine.gatherElements(x, elements)];
  calls.gatherND = () => [
    { x: smooth(7, 7, 3) },
    ({ x }) => [engine.gatherND(x, coordinates), engine.gatherND(x, batched, { batchDims: 1 })],
  ];
  calls.segmentExpand = () => [{ x: smooth(5, 3) }, ({ x }) => engine.segmentExpand(x, offsets)];
  for (const reduce of ["sum", "mean", "prod", "min", "max", "replace", "var", "std", "logsumexp"]) {
    const [keys, places, hasBase] = [indexFor(reduce, rows), indexFor(reduce, few, 2), !/var|std|log/.test(reduce)];
    const withBase = (x, ...shape) => ({ x, ...(hasBase && { base: valuesFor(reduce, ...shape) }) });
    // The base of a max is a member, and must be far from a tie. That of a min is not one.
    const shifted = (base) => (reduce === "max" ? base.sub(1e6) : base);
    const scale = (x) => (reduce === "prod" ? x.sub(1).mul(0.125).add(1) : x);
    calls[`scatter ${reduce}`] = () => [
      withBase(valuesFor(reduce, rows, 2), size, 2),
      ({ x, base }) =>
        scale(x).scatter(keys, {
          reduce,
          ...(base ? { base: shifted(base), includeSelf: reduce !== "min" } : { size, fill: 0 }),
        }),
    ];
    calls[`scatterElements ${reduce}`] = () => [
      { x: valuesFor(reduce, few, 3) },
      ({ x }) => engine.scatterElements(scale(x), places, { reduce, size, fill: 0 }),
    ];
    if (reduce === "prod") continue;
    calls[`scatterND ${reduce}`] = () => [
      { x: valuesFor(reduce, rows) },
      ({ x }) => engine.scatterND(x, coordinates, { reduce, shape: [7, 8], fill: 0 }),
    ];
    calls[`segmentReduce ${reduce}`] = () => [
      { x: valuesFor(reduce, 2, rows) },
      ({ x }) => engine.segmentReduce(x, offsets, { reduce, axis: 1, fill: 0 }),
    ];
    if (reduce !== "replace")
      calls[`reduce ${reduce}`] = () => [
        { x: valuesFor(reduce, few, 17) },
        ({ x }) => [x[reduce](), x[reduce]({ axis: 0 }), x[reduce]({ axis: 1 })],
      ];
  }
  calls.winners = () => [
    { x: apart(rows, 2) },
    ({ x }) =>
      [
        engine.scatterArg(x, groups, { reduce: "max" }),
        engine.segmentArg(x, offsets, { reduce: "min" }),
        engine.reduceArg(x, { reduce: "max", axis: 1 }),
      ].map(({ values }) => values),
  ];
  for (const log of [false, true]) {
    calls[`scatterSoftmax ${log}`] = () => [
      { x: smooth(rows, 2) },
      ({ x }) => engine.scatterSoftmax(x, groups, { log }),
    ];
    calls[`segmentSoftmax ${log}`] = () => [
      { x: smooth(rows, 2) },
      ({ x }) => engine.segmentSoftmax(x, offsets, { log }),
    ];
    calls[`softmax ${log}`] = () => [
      { x: smooth(few, 17) },
      ({ x }) => [x.softmax({ log }), x.softmax({ log, axis: 0 })],
    ];
  }

  calls.sort = () => [{ x: apart(2, rows) }, ({ x }) => [engine.sort(x).values, engine.topK(x, { k: 300 }).values]];
  calls.ranks = () => [
    { x: apart(rows) },
    ({ x }) => [engine.scatterTopK(x, groups, { k: 3 }).values, engine.scatterQuantile(x, groups, { q: 0.25 })],
  ];
  calls["scan sum"] = () => [{ x: smooth(rows, 2) }, ({ x }) => engine.scan(x, { offsets, exclusive: true })];
  calls["scan max"] = () => [{ x: apart(rows, 2) }, ({ x }) => engine.scan(x, { offsets, reduce: "max" })];
  // Points on a line, far apart, whose neighbours a small step cannot change.
  const line = (count, shift) => ({
    data: Float32Array.from({ length: 3 * count }, (_, i) => (i % 3 ? Math.sin(i) / 8 : i / 3 + shift)),
    shape: [count, 3],
    step: 2 ** -7,
  });
  calls.nearest = () => [
    { points: line(few, 0), queries: line(few - 9, 0.25) },
    ({ points, queries }) => engine.nearest(points, { k: 3, queries }).distance,
  ];

  for (const activation of [undefined, "gelu", "tanh"]) {
    calls[`linear ${activation}`] = () => [
      { x: smooth(few, 37), weight: between(-0.2, 0.2, 133, 37), bias: smooth(133) },
      ({ x, weight, bias }) => x.linear(weight, { bias, activation }),
    ];
  }
  for (const [transposeA, transposeB] of [
    [false, false],
    [false, true],
    [true, false],
    [true, true],
  ]) {
    const [left, right] = [transposeA ? [35, 131] : [131, 35], transposeB ? [9, 35] : [35, 9]];
    calls[`matmul ${transposeA} ${transposeB}`] = () => [
      { a: smooth(3, 1, ...left), b: smooth(2, ...right) },
      ({ a, b }) => a.matmul(b, { transposeA, transposeB }),
    ];
  }
  calls.layerNorm = () => [
    { x: smooth(few, 67), weight: smooth(67), bias: smooth(67) },
    ({ x, ...rest }) => engine.layerNorm(x, rest),
  ];

  // Both ends have a hub, and one source in 302 is padding.
  const graph = {
    src: {
      data: index(size, rows)
        .data.reverse()
        .map((u, e) => (e % 302 ? u : -1)),
    },
    dst: groups,
    numNodes: size,
    bounds: "skip",
  };
  const spread = { src: even(size, rows), dst: groups, numNodes: size };
  // A hub that sends to a hub gives sums too large for a difference to be seen in.
  const oneHub = [spread, { ...graph, dst: spread.src }];
  for (const combine of ["mul", "add", "sub", "div"]) {
    for (const reduce of ["sum", "mean"]) {
      calls[`aggregate ${reduce} ${combine}`] = () => [
        { x: smooth(size, 2, 9), edge: between(1, 2, rows, 2, 1), bias: smooth(2, 9) },
        ({ x, ...rest }) => oneHub.map((edges) => engine.aggregate(edges, x, { ...rest, combine, reduce })),
      ];
    }
    calls[`edgeApply ${combine}`] = () => [
      { a: smooth(size, 3), b: between(1, 2, size, 3) },
      ({ a, b }) => engine.edgeApply(graph, a, b, { op: combine }),
    ];
  }
  calls["edgeApply dot"] = () => [
    { a: smooth(size, 2, 19), b: smooth(size, 2, 19) },
    ({ a, b }) => engine.edgeApply(graph, a, b, { op: "dot" }),
  ];
  calls["aggregate max"] = () => [{ x: apart(size, 19) }, ({ x }) => engine.aggregate(spread, x, { reduce: "max" })];
  calls.aggregateArg = () => [
    { x: { ...smooth(size, 3), step: 1 / 16 }, edge: apart(rows) },
    ({ x, edge }) => engine.aggregateArg(graph, x.mul(0.125), { edge, combine: "sub", reduce: "min" }).values,
  ];
  calls.edgeSoftmax = () => [{ x: smooth(rows, 3) }, ({ x }) => engine.edgeSoftmax(graph, x)];
  for (const by of ["dst", "src", "symmetric"])
    calls[`edgeNormalize ${by}`] = () => [
      { x: between(1, 2, rows) },
      ({ x }) => engine.edgeNormalize(graph, x, { by }),
    ];
  calls.attend = () => [
    {
      x: smooth(size, 2, 9),
      source: between(-0.04, 0.04, size, 2),
      target: between(-0.04, 0.04, size, 2),
      edge: clear(rows, 2),
    },
    ({ x, ...scores }) => engine.attend(spread, x, { ...scores, negativeSlope: 0.2, activation: "silu" }),
  ];
  calls["attend, with padding and no edge scores"] = () => [
    { x: smooth(size, 2, 9), source: clear(size, 2), target: between(-0.04, 0.04, size, 2) },
    ({ x, ...scores }) => engine.attend(oneHub[1], x, { ...scores, negativeSlope: 0.2 }),
  ];
  const relations = (edge) => [
    { graph, srcType: "a", dstType: "c", edge },
    { graph: spread, srcType: "b", dstType: "c" },
    { graph: spread, srcType: "a", dstType: "d" },
  ];
  calls.aggregateHetero = () => [
    { a: smooth(size, 5), b: smooth(size, 5), edge: smooth(rows) },
    ({ edge, ...nodes }) => Object.values(engine.aggregateHetero(relations(edge), nodes, { reduce: "mean" })),
  ];
  calls.aggregateHeteroArg = () => [
    { x: apart(2 * size, 5) },
    ({ x }) =>
      Object.values(
        engine.aggregateHeteroArg(
          relations(),
          { a: x.slice({ end: size }), b: x.slice({ start: size }) },
          { reduce: "max" },
        ),
      ).map(({ values }) => values),
  ];
  return calls;
}

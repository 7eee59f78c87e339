// Seeded random programs on graphs. Each is run on an engine that fuses and on one that does not.

/** Numbers from 0 to 1, and choices made with them. */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) / 2 ** 24;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { next, below, pick: (items) => items[below(items.length)] };
}

const WIDTHS = [1, 3, 4, 6, 12, 16, 20];
/** Nodes and edges. The larger ones have a hub of more than one block. */
const SIZES = [
  [7, 40],
  [30, 31],
  [23, 700],
  [50, 1500],
  [40, 9],
  [5, 0],
  [1, 6],
];

function world(engine, { next, below, pick }, scale) {
  const [nodes, edges] = pick(SIZES).map((size) => size * scale);
  const padding = pick([0, 0, 0.2]);
  const src = Int32Array.from({ length: edges }, () => (next() < padding ? -1 : below(nodes)));
  const dst = src.map((from) => (from < 0 ? -1 : Math.floor(next() ** 5 * nodes)));
  const bounds = padding ? "skip" : "error";
  const graph = engine.graph({ src, dst, numNodes: nodes, bounds });
  const ends = pick([() => graph.edges(), () => ({ src: engine.index(src), dst: engine.index(dst) })])();
  return { nodes, edges, graph, bounds, ends: [ends.src, ends.dst] };
}

/** Functions from a matrix to one with as many rows. `like` gives another matrix of a given width. */
function rowOps(engine, { next, below, pick }, { like, weight }) {
  const heads = (x) => {
    const count = pick([1, 2, 3, 4].filter((count) => x.shape[1] % count === 0));
    return x.reshape([x.shape[0], count, x.shape[1] / count]);
  };
  const flat = (x) => x.reshape([x.shape[0], x.shape[1] * (x.shape[2] ?? 1)]);
  const linear = (x, width = pick(WIDTHS)) =>
    pick([
      () => engine.linear(x, weight(width, x.shape[1]), { bias: pick([undefined, weight(width)]) }),
      () => x.matmul(weight(x.shape[1], width)),
    ])();
  const beside = (x) => engine.concat([x, like(pick(WIDTHS))], { axis: 1 });
  return [
    (x) => x[pick(["tanh", "sigmoid", "gelu", "silu", "neg", "sin", "elu", "softplus"])](),
    (x) => x[pick(["add", "sub", "mul"])](like(pick([x.shape[1], x.shape[1], 1]))),
    (x) => x[pick(["add", "sub", "mul"])](like(x.shape[1])),
    (x) => x[pick(["add", "mul"])](pick([next() + 0.5, weight(x.shape[1]), weight(1)])),
    (x) => x.div(like(1).abs().add(1)),
    (x) => engine.where(engine.random(x.shape, { seed: below(99) }).ge(0.3), x, pick([0, like(x.shape[1])])),
    (x) => x.mul(engine.random([x.shape[0], 1], { seed: 1 }).lt(0.8).cast("float32")),
    linear,
    linear,
    beside,
    (x) => linear(beside(x)),
    (x) => x.slice({ axis: 1, start: below(x.shape[1]), step: pick([1, 1, 2, 3, -1]) }),
    (x) => heads(x)[pick(["sum", "mean", "max", "min"])]({ axis: pick([1, 2]) }),
    (x) => flat(heads(x).transpose({ axes: [0, 2, 1] })),
    (x) => heads(x.mul(like(x.shape[1]))).sum({ axis: 2 }),
    (x, split = heads(x)) => flat(split.mul(like(split.shape[1]).reshape([x.shape[0], split.shape[1], 1]))),
    (x, split = heads(x)) => flat(like(split.shape[1]).reshape([x.shape[0], 1, split.shape[1]]).matmul(split)),
    (x) => flat(engine.softmax(heads(x), { axis: pick([1, 2]), log: next() < 0.5 })),
    (x) => engine.layerNorm(x, { weight: weight(x.shape[1]), bias: weight(x.shape[1]), eps: 0.5 }),
    (x) => x.mul(x.var({ axis: pick([0, 1]), keepDims: true, fill: 0, correction: below(2) })),
    (x) => engine.einsum("ri,oi->ro", [x, weight(pick(WIDTHS), x.shape[1])]),
    (x) => x.sub(x.mean({ axis: 0, keepDims: true, fill: 0 })),
    (x) => x.add(x.mul(x).mean({ fill: 0 })),
  ];
}

/**
 * Applies random ops to `x` and to what they make, and gives a few of the results. `weight(...shape)` gives a parameter,
 * and `meddle` is shown each value.
 */
function build(engine, roll, { nodes, edges, graph, bounds, ends }, x, weight, meddle) {
  const { below, next, pick } = roll;
  const [atNodes, atEdges] = [[x], []];
  const recent = (pool) => pool[pool.length - 1 - Math.floor(next() ** 3 * pool.length)];
  const node = (width) => atNodes.findLast((h) => h.shape[1] === width && next() < 0.7) ?? weight(nodes, width);
  const gather = (h) => engine.gather(h, pick(ends), { bounds, ...(bounds === "skip" && { fill: pick([0, 0, 1]) }) });
  const edge = (width) =>
    atEdges.findLast((h) => h.shape[1] === width && next() < 0.5) ??
    (next() < 0.8 ? gather(node(width)) : weight(edges, width));
  const [nodeOps, edgeOps] = [node, edge].map((like) => rowOps(engine, roll, { like, weight }));
  const reduce = () => pick(["sum", "sum", "mean", "max", "min"]);
  const toEdges = [
    gather,
    gather,
    (h) => engine.edgeApply(graph, h, node(h.shape[1]), { op: pick(["add", "sub", "mul"]) }),
    (h) => engine.edgeApply(graph, h, node(h.shape[1]).abs().add(1), { op: "div" }),
  ];
  const toNodes = [
    (e) => engine.scatter(e, pick(ends), { size: nodes, bounds, reduce: reduce() }),
    (e) => engine.scatter(e, pick(ends), { size: nodes, bounds, reduce: pick(["var", "max", "sum"]), fill: 2 }),
    (e) => engine.scatter(e, pick(ends), { base: node(e.shape[1]), bounds }),
    (e) => engine.aggregate(graph, null, { edge: e, reduce: reduce(), bias: weight(e.shape[1]), activation: "tanh" }),
    (e) => engine.aggregate(graph, node(e.shape[1]), { edge: e, reduce: reduce(), combine: pick(["mul", "add"]) }),
    (e) =>
      engine.segmentReduce(
        e,
        Int32Array.from({ length: nodes + 1 }, (_, i) => (i / nodes) ** 4 * edges),
        { reduce: reduce() },
      ),
  ];
  const put = (pool, value) => pool.push(meddle(value.shape[1] > 40 ? value.slice({ axis: 1, end: 20 }) : value));
  for (let round = 1 + below(3); round > 0; round--) {
    for (let step = below(3); step > 0; step--) put(atNodes, pick(nodeOps)(recent(atNodes)));
    put(atEdges, pick(toEdges)(recent(atNodes)));
    for (let step = below(6); step > 0; step--) put(atEdges, pick(edgeOps)(recent(atEdges)));
    if (next() < 0.3) put(atEdges, engine.edgeSoftmax(graph, atEdges.at(-1)).mul(recent([atEdges.at(-1)])));
    if (bounds === "error" && next() < 0.2)
      put(atEdges, engine.scatterSoftmax(atEdges.at(-1), pick(ends), { size: nodes, log: true }));
    put(atNodes, pick(toNodes)(atEdges.at(-1)).mul(0.1).tanh());
  }
  return [atNodes.at(-1), ...(next() < 0.3 ? [pick(atEdges)] : [])];
}

/** The results of the program with this seed, and for most seeds gradients too. It leaves nothing on the engine. */
export async function runProgram(engine, train, seed, scale = 1) {
  const reads = [];
  const results = engine.scope(() => {
    const [roll, values] = [dice(seed), dice(-seed)];
    const setting = world(engine, roll, scale);
    const fresh = (...shape) => {
      const length = shape.reduce((a, b) => a * b);
      return engine.tensor({ data: Float32Array.from({ length }, () => values.next() - 0.5), shape });
    };
    const x = fresh(setting.nodes, roll.pick(WIDTHS));
    if (seed % 3 === 0) {
      const meddle = (value) => {
        if (values.next() < 0.05) reads.push(value.read());
        return values.next() < 0.2 ? engine.scope(() => value.neg().neg()) : value;
      };
      return build(engine, roll, setting, x, fresh, meddle);
    }
    // A first run, of which nothing is computed, finds the parameters.
    const inputs = { x };
    const note = (...shape) => (inputs[Object.keys(inputs).length] = fresh(...shape));
    build(engine, dice(seed + 0.5e6), setting, x, note, (value) => value);
    const lossOf = (given) => {
      let count = 0;
      const outputs = build(
        engine,
        dice(seed + 0.5e6),
        setting,
        given.x,
        () => given[++count],
        (value) => value,
      );
      return outputs.map((out) => out.sin().sum()).reduce((a, b) => a.add(b));
    };
    const { value, grads } = train.grad(engine, lossOf, inputs);
    return [value, ...Object.values(grads)];
  });
  const arrays = await Promise.all([...reads, ...results.map((result) => result.read())]);
  for (const result of results) result.dispose();
  return arrays;
}

/** What is wrong with `got`, or undefined. An array may differ by rounding, measured against its largest value. */
export function difference(got, expected) {
  for (const [at, { data, shape }] of expected.entries()) {
    if (String(got[at].shape) !== String(shape)) return `result ${at} is [${got[at].shape}], not [${shape}]`;
    const allowed = 2e-4 + 1e-3 * data.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const wrong = data.findIndex((value, i) => !(Math.abs(value - got[at].data[i]) <= allowed));
    if (wrong >= 0) return `result ${at} [${shape}] has ${got[at].data[wrong]} at ${wrong}, not ${data[wrong]}`;
  }
}

/** The failures among `count` programs. `oracle` has `fuse: false`. */
export async function checkPrograms(engine, oracle, train, count, first = 0) {
  const failures = [];
  for (let seed = first; seed < first + count; seed++) {
    const [got, expected] = [await runProgram(engine, train, seed), await runProgram(oracle, train, seed)];
    const fault = difference(got, expected);
    if (fault) failures.push(`seed ${seed}: ${fault}`);
  }
  const { tensors, bytes } = engine.memory();
  if (tensors || bytes) failures.push(`${tensors} tensors and ${bytes} bytes are left`);
  return failures;
}

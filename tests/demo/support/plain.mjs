// What the page should show, computed in float64 with no help from strew. An arc is {from, to, weight}.
const total = (values) => values.reduce((a, b) => a + b, 0);
const into = (arcs, node) => arcs.filter(({ to }) => to === node);

const tanh = (x) => x.map((row) => row.map(Math.tanh));

export function softmax(scores) {
  const powers = scores.map(Math.exp);
  return powers.map((power) => power / total(powers));
}

export function bothWays(arcs) {
  return [
    ...arcs,
    ...arcs.filter(({ from, to }) => from !== to).map((arc) => ({ ...arc, from: arc.to, to: arc.from })),
  ];
}

function withLoops(arcs, x) {
  const loopOf = (_, node) => arcs.findLast(({ from, to }) => from === node && to === node) ?? { from: node, to: node };
  return [...arcs.filter(({ from, to }) => from !== to), ...x.map(loopOf)];
}

function normalised(arcs, x) {
  const looped = withLoops(arcs, x);
  const degree = (node) => total(into(looped, node).map(({ weight = 1 }) => weight));
  return looped.map((arc) => ({ ...arc, weight: (arc.weight ?? 1) / Math.sqrt(degree(arc.from) * degree(arc.to)) }));
}

export function attended(arcs, x, score) {
  const leaky = (value) => (value > 0 ? value : 0.2 * value);
  return x.flatMap((_, node) => {
    const incoming = into(arcs, node);
    const weights = softmax(incoming.map((arc) => leaky(score(arc))));
    return incoming.map((arc, i) => ({ ...arc, weight: weights[i] }));
  });
}

/** For each node, its messages and their reduction. */
export function oneRound(rule, given, x) {
  let arcs = given;
  if (rule === "gcn") arcs = normalised(given, x);
  if (rule === "attention") arcs = attended(given, x, ({ from, to }) => (x[from] - x[to]) / 2);
  return x.map((_, node) => {
    const messages = into(arcs, node).map(({ from, weight = 1 }) => ({ from, value: x[from] * weight }));
    const values = messages.map(({ value }) => value);
    const reduced = { mean: total(values) / values.length, max: Math.max(...values) }[rule] ?? total(values);
    return { messages, result: values.length > 0 ? reduced : 0 };
  });
}

export function repeat(times, step, start) {
  return times === 0 ? start : repeat(times - 1, step, step(start));
}

export function blur(arcs, x) {
  const unweighted = withLoops(arcs, x).map(({ from, to }) => ({ from, to }));
  return oneRound("mean", unweighted, x).map(({ result }) => result);
}

export function deviation(x) {
  const mean = total(x) / x.length;
  return Math.sqrt(total(x.map((value) => (value - mean) ** 2)) / x.length);
}

export function pagerank(arcs, ranks) {
  const out = ranks.map((_, node) => total(arcs.filter(({ from }) => from === node).map(({ weight }) => weight)));
  const stranded = total(ranks.filter((_, node) => out[node] === 0));
  return ranks.map((_, node) => {
    const passed = total(into(arcs, node).map(({ from, weight }) => (ranks[from] * weight) / out[from]));
    return 0.85 * passed + (0.15 + 0.85 * stranded) / ranks.length;
  });
}

/** Each node's leading label and its strength. `paint` maps nodes to labels. */
export function spread(arcs, numNodes, paint, rounds) {
  const columns = [...new Set(paint.values())].sort().map((label) => {
    const clamp = (x) => x.map((value, node) => (paint.has(node) ? Number(paint.get(node) === label) : value));
    return { label, x: repeat(rounds, (x) => clamp(blur(arcs, x)), clamp(Array(numNodes).fill(0))) };
  });
  return Array.from({ length: numNodes }, (_, node) =>
    columns.reduce((best, { label, x }) => (x[node] > best.strength ? { label, strength: x[node] } : best), {
      label: "",
      strength: 0,
    }),
  );
}

/** x · weightᵀ + bias, for entries of a state_dict. */
function linear(x, weight, bias) {
  const [outputs, inputs] = weight.shape;
  const cell = (row, c) => total(row.map((value, i) => value * weight.data[c * inputs + i])) + (bias?.data[c] ?? 0);
  return x.map((row) => Array.from({ length: outputs }, (_, c) => cell(row, c)));
}

/** Channel c of each node is reduced over `arcsFor(c)`. */
function passed(rule, arcsFor, x) {
  const channels = x[0].map((_, c) =>
    oneRound(
      rule,
      arcsFor(c),
      x.map((row) => row[c]),
    ),
  );
  return x.map((_, node) => channels.map((channel) => channel[node].result));
}

/** PyG's GCNConv, SAGEConv or GATConv. A GATConv's bias shows whether it joins its heads or averages them. */
function conv(model, weights, prefix, arcs, x) {
  const entry = (name) => weights[`${prefix}.${name}`];
  if (model === "sage") {
    const own = linear(x, entry("lin_r.weight"));
    const others = linear(
      passed("mean", () => arcs, x),
      entry("lin_l.weight"),
      entry("lin_l.bias"),
    );
    return others.map((row, node) => row.map((value, c) => value + own[node][c]));
  }
  const h = linear(x, entry("lin.weight"));
  const headArcs = (c) => {
    const width = entry("att_src").shape[2];
    const first = c - (c % width);
    const score = (name, node) =>
      total(h[node].slice(first, first + width).map((value, i) => value * entry(name).data[first + i]));
    return attended(withLoops(arcs, x), x, ({ from, to }) => score("att_src", from) + score("att_dst", to));
  };
  const bias = [...entry("bias").data];
  return passed("sum", model === "gcn" ? () => normalised(arcs, x) : headArcs, h).map((row) =>
    bias.map((b, c) => b + (total(row.filter((_, i) => i % bias.length === c)) * bias.length) / row.length),
  );
}

function twoLayers(model, weights, arcs, x) {
  return conv(model, weights, "conv2", arcs, tanh(conv(model, weights, "conv1", arcs, x)));
}

/** The karate club's model: each node's probability of each class. */
export function classify(model, weights, arcs, numNodes, { members, sides }) {
  const x = Array.from({ length: numNodes }, (_, i) =>
    [0, 1].map((side) => Number(sides[members.indexOf(i)] === side)),
  );
  return conv(model, weights, "conv3", arcs, tanh(twoLayers(model, weights, arcs, x))).map(softmax);
}

/** The model that is trained live: each node's place in the embedding, and its probability of each label. */
export function learned(model, weights, arcs, x) {
  const places = twoLayers(model, weights, arcs, x);
  return { places, chances: linear(places, weights["head.weight"], weights["head.bias"]).map(softmax) };
}

function centreOf(points) {
  return [0, 1, 2].map((axis) => total(points.map((point) => point[axis])) / points.length);
}

/** The centre of each voxel's points. The division is float32's, so that a point on a face falls as it does there. */
export function voxelMeans(points, size) {
  const voxels = new Map();
  for (const point of points) {
    const key = point.map((value) => Math.floor(Math.fround(value / Math.fround(size)))).join();
    if (!voxels.has(key)) voxels.set(key, []);
    voxels.get(key).push(point);
  }
  return [...voxels.values()].map(centreOf);
}

/** The centre of each point's k nearest, itself among them. */
export function neighbourMeans(points, k) {
  return points.map(([x, y, z]) => {
    const squares = points.map((other) => (other[0] - x) ** 2 + (other[1] - y) ** 2 + (other[2] - z) ** 2);
    const taken = Array.from({ length: k }, () => {
      let nearest = 0;
      for (let i = 1; i < squares.length; i++) if (squares[i] < squares[nearest]) nearest = i;
      squares[nearest] = Number.POSITIVE_INFINITY;
      return points[nearest];
    });
    return centreOf(taken);
  });
}

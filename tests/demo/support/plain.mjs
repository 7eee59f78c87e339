// What the page should show, computed in float64 with no help from strew. An arc is {from, to, weight}.
const total = (values) => values.reduce((a, b) => a + b, 0);
const into = (arcs, node) => arcs.filter(({ to }) => to === node);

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

function attended(arcs, x, score) {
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

/** A GCNConv, or a GATConv that averages its heads. `weightOf` gives a flat entry of the layer's state_dict. */
function conv(model, weightOf, arcs, x) {
  const [matrix, bias] = [weightOf("lin.weight"), weightOf("bias")];
  const inputs = x[0].length;
  const channel = (c) => x.map((row) => total(row.map((value, i) => value * matrix[c * inputs + i])));
  const heads = Array.from({ length: matrix.length / inputs / bias.length }, (_, head) => {
    const h = bias.map((_, c) => channel(head * bias.length + c));
    const project = (name, node) => total(h.map((column, c) => column[node] * weightOf(name)[head * bias.length + c]));
    const weighted =
      model === "gcn"
        ? normalised(arcs, x)
        : attended(withLoops(arcs, x), x, ({ from, to }) => project("att_src", from) + project("att_dst", to));
    return h.map((column) => oneRound("sum", weighted, column));
  });
  return x.map((_, node) => bias.map((b, c) => b + total(heads.map((head) => head[c][node].result)) / heads.length));
}

/** Each node's probability of each class. */
export function classify(model, weights, arcs, numNodes) {
  const identity = Array.from({ length: numNodes }, (_, i) => Array.from({ length: numNodes }, (_, j) => +(i === j)));
  const layer = (n, x) => conv(model, (name) => [...weights[`conv${n}.${name}`].data], arcs, x);
  const tanh = (x) => x.map((row) => row.map(Math.tanh));
  return layer(3, tanh(layer(2, tanh(layer(1, identity))))).map(softmax);
}

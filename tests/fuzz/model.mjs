// Every op, in float64 and one element at a time. It is asked only about calls that strew accepted, and throws if it
// finds one invalid. An array here is {shape, values, dtype}.
import { array, asIndex, at, build, cells, demand, graphOf, resized, share } from "./model-arrays.mjs";
import {
  ACTIVATIONS,
  BINARY,
  FORMULA_OPTIONS_AT,
  FORMULAS,
  fillOf,
  logsumexp,
  reducedDType,
  reduceGroup,
} from "./model-formulas.mjs";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const axisOf = ({ shape }, { axis }) => Number(axis ?? 0) + (axis < 0 ? Math.max(shape.length, 1) : 0);
const atLeast1d = (x) => ({ ...x, shape: x.shape.length > 0 ? x.shape : [1] });

/** `sends` lists [cell, value, ...labels]. With `labels`, the result has the winners' too. */
function reduceInto(shape, own, sends, options, labels = []) {
  const [{ base }, fill, dtype] = [options, fillOf(options), reducedDType(own, options)];
  const groups = new Map();
  for (const [cell, ...member] of sends) groups.set(`${cell}`, [...(groups.get(`${cell}`) ?? []), member]);
  const winner = (cell) => {
    const own = base && (options.includeSelf ?? true) && groups.has(`${cell}`) ? [[at(base, cell)]] : [];
    return reduceGroup([...own, ...(groups.get(`${cell}`) ?? [])], options, dtype);
  };
  const values = build(shape, dtype, (cell) => winner(cell)?.[0] ?? (base ? at(base, cell) : fill));
  const traced = labels.map((label, k) => [label, build(shape, "int32", (cell) => winner(cell)?.[k + 1] ?? -1)]);
  return labels.length > 0 ? { values, ...Object.fromEntries(traced) } : values;
}

/** A position, or NaN if it is skipped. */
function position(entry, size, { bounds }) {
  const wrapped = bounds === "wrap" && entry < 0 ? entry + size : entry;
  if (wrapped >= 0 && wrapped < size) return wrapped;
  demand(bounds === "skip" || (bounds === "winner" && entry === -1), "an index out of range");
  return NaN;
}

const pick = (x, cell, { fill }) => (cell.includes(NaN) ? Number(fill ?? 0) : at(x, cell));
const coordinates = (index, cell, sizes, options) =>
  Array.from({ length: index.shape.at(-1) }, (_, k) => position(at(index, [...cell, k]), sizes[k], options));

function keysOf(offsets, length) {
  const { values } = asIndex(offsets);
  demand(
    values[0] === 0 && values.at(-1) === length && values.every((end, i) => i === 0 || end >= values[i - 1]),
    "bad offsets",
  );
  return array(new Int32Array(length).map((_, i) => values.findLastIndex((start) => start <= i)));
}

/** `keyAt(cell)` is the entry for an element of `src`, of which `shape` takes part. */
function scatterBy(src, shape, entries, keyAt, options, labels) {
  const axis = axisOf(src, options);
  const size = Number(options.size ?? Math.max(-1, ...entries) + 1);
  const result = options.base?.shape ?? resized(shape, axis, size);
  const send = (cell) => [
    resized(cell, axis, position(keyAt(cell, axis), result[axis], options)),
    at(src, cell),
    cell[axis],
  ];
  return reduceInto(result, src.dtype, cells(shape).map(send), options, labels);
}

function scatter(values, given, options, labels) {
  const [[src, base], index] = [share(values, options.base), asIndex(given)];
  demand(`${index.shape}` === `${src.shape[axisOf(src, options)]}`, "an index of another length");
  return scatterBy(
    src,
    src.shape,
    index.values,
    (cell, axis) => index.values[cell[axis]],
    { ...options, base },
    labels,
  );
}

function scatterElements(values, given, options) {
  const [[src, base], index] = [share(values, options.base), atLeast1d(asIndex(given))];
  const result = scatterBy(atLeast1d(src), index.shape, index.values, (cell) => at(index, cell), {
    ...options,
    base: base && atLeast1d(base),
  });
  return { ...result, shape: base?.shape ?? result.shape };
}

function segment(values, offsets, options, labels) {
  const keys = keysOf(offsets, array(values).shape[axisOf(array(values), options)]);
  return scatter(
    values,
    Int32Array.from(keys.values),
    { ...options, size: asIndex(offsets).values.length - 1 },
    labels,
  );
}

function gather(values, given, options) {
  const [x, index] = [array(values), asIndex(given)];
  const [axis, rank] = [axisOf(x, options), index.shape.length];
  const source = (cell) =>
    cell.toSpliced(axis, rank, position(at(index, cell.slice(axis, axis + rank)), x.shape[axis], options));
  return build(x.shape.toSpliced(axis, 1, ...index.shape), x.dtype, (cell) => pick(x, source(cell), options));
}

function softmax(values, keys, options) {
  const x = array(values);
  const axis = axisOf(x, options);
  demand(
    keys.length === x.shape[axis] && keys.every((key) => key >= 0 && key < (options.size ?? Infinity)),
    "a bad index",
  );
  return build(x.shape, x.dtype, (cell) => {
    const total = logsumexp(
      [...keys.keys()].filter((i) => keys[i] === keys[cell[axis]]).map((i) => at(x, resized(cell, axis, i))),
    );
    const log = total === -Infinity ? total : total === Infinity ? NaN : at(x, cell) - total;
    return options.log ? log : Math.exp(log);
  });
}

function aggregateAll(relations, options, labels) {
  const operands = share(...relations.flatMap(({ x, edge }) => [x, edge]));
  let shape;
  const sends = relations.flatMap(({ graph, number }, r) => {
    const [{ src, dst, numSrc, numDst }, x, edge] = [graphOf(graph), operands[2 * r], operands[2 * r + 1]];
    demand((!x || x.shape[0] === numSrc) && (!edge || edge.shape[0] === src.length), "operands of another length");
    shape = [numDst, ...(x ?? edge).shape.slice(1)];
    return cells(resized(shape, 0, src.length)).map(([e, ...rest]) => {
      const [node, weight] = [
        x && at(x, [src[e], ...rest]),
        edge &&
          at(
            edge,
            edge.shape.map((size, k) => [e, ...rest][k] % size),
          ),
      ];
      return [
        [dst[e], ...rest],
        x && edge ? BINARY[options.combine ?? "mul"](node, weight) : (node ?? weight),
        e,
        src[e],
        number,
      ];
    });
  });
  return reduceInto(shape, operands.find(Boolean).dtype, sends, options, labels);
}

function hetero(relations, nodes, options, labels) {
  const all = relations.map((relation, number) => ({ ...relation, number, x: nodes?.[relation.srcType] }));
  const reaching = (type) => all.filter(({ dstType }) => dstType === type);
  return Object.fromEntries(all.map(({ dstType }) => [dstType, aggregateAll(reaching(dstType), options, labels)]));
}

function route(relations, grads, winners, key, isChosen, rows) {
  const given = Object.entries(grads).filter(([, grad]) => grad != null);
  const arrays = share(...given.map(([, grad]) => grad));
  const sends = given.flatMap(([type], k) => {
    const [arg, relation] = [asIndex(winners[type][key]), asIndex(winners[type].argRelation)];
    const chosen = cells(arrays[k].shape).filter(
      (cell) => at(relation, cell) >= 0 && isChosen(relations[at(relation, cell)]),
    );
    return chosen.map((cell) => [
      resized(cell, 0, position(at(arg, cell), rows, { bounds: "winner" })),
      at(arrays[k], cell),
    ]);
  });
  return reduceInto(resized(arrays[0].shape, 0, rows), arrays[0].dtype, sends, {});
}

const activated = (x, { activation, slope }) =>
  activation == null ? x : ACTIVATIONS[activation](x, slope == null ? slope : Number(slope));

function finished(result, options) {
  const bias = options.bias == null ? undefined : array(options.bias);
  return build(result.shape, result.dtype, (cell) =>
    activated(at(result, cell) + (bias ? at(bias, cell.slice(1)) : 0), options),
  );
}

function attend(graph, values, options) {
  const { src, dst, numDst } = graphOf(graph);
  const [x, source, target, edge] = share(values, options.source, options.target, options.edge);
  const leaky = { activation: "leakyRelu", slope: options.negativeSlope ?? 1 };
  const sums = build(resized(x.shape, 0, numDst), x.dtype, ([node, ...rest]) => {
    const edges = [...dst.keys()].filter((e) => dst[e] === node);
    const term = (scores, row) => (scores ? at(scores, [row, ...rest.slice(0, -1)]) : 0);
    const scores = edges
      .map((e) => term(source, src[e]) + term(target, node) + term(edge, e))
      .map((score) => (score === -Infinity ? score : activated(score, leaky)));
    const shares = softmax(
      { data: Float64Array.from(scores) },
      scores.map(() => 0),
      {},
    ).values;
    return sum(edges.map((e, k) => shares[k] * at(x, [src[e], ...rest])));
  });
  return finished(sums, options);
}

const OPS = {
  gather,
  gatherElements(values, given, options) {
    const [x, index] = [atLeast1d(array(values)), asIndex(given)];
    const axis = axisOf(x, options);
    return build(index.shape, x.dtype, (cell) =>
      pick(x, resized(cell, axis, position(at(index, cell), x.shape[axis], options)), options),
    );
  },
  gatherND(values, given, options) {
    const [x, index, batch] = [array(values), asIndex(given), Number(options.batchDims ?? 0)];
    const list = index.shape.slice(0, -1);
    const source = (cell) =>
      cell.toSpliced(
        batch,
        list.length - batch,
        ...coordinates(index, cell.slice(0, list.length), x.shape.slice(batch), options),
      );
    return build([...list, ...x.shape.slice(batch + index.shape.at(-1))], x.dtype, (cell) =>
      pick(x, source(cell), options),
    );
  },
  scatter,
  scatterArg: (src, index, options) => scatter(src, index, options, ["arg"]),
  scatterElements,
  scatterND(values, given, options) {
    const [[src, base], index] = [share(values, options.base), asIndex(given)];
    const [shape, rank] = [base?.shape ?? options.shape.map(Number), index.shape.length - 1];
    const send = (cell) => [
      [...coordinates(index, cell.slice(0, rank), shape, options), ...cell.slice(rank)],
      at(src, cell),
    ];
    return reduceInto(shape, src.dtype, cells(src.shape).map(send), { ...options, base });
  },
  segmentReduce: segment,
  segmentArg: (src, offsets, options) => segment(src, offsets, options, ["arg"]),
  segmentExpand: (x, offsets, options) =>
    gather(x, Int32Array.from(keysOf(offsets, Number(options.size ?? asIndex(offsets).values.at(-1))).values), options),
  scatterSoftmax: (src, index, options) => softmax(src, asIndex(index).values, options),
  segmentSoftmax: (src, offsets, options) =>
    softmax(src, keysOf(offsets, array(src).shape[axisOf(array(src), options)]).values, options),
  edgeSoftmax: (graph, scores) => softmax(scores, graphOf(graph).dst, {}),
  aggregate: (graph, x, options) => finished(aggregateAll([{ graph, x, edge: options.edge }], options), options),
  attend,
  aggregateArg: (graph, x, options) => aggregateAll([{ graph, x, edge: options.edge }], options, ["arg", "argNode"]),
  edgeApply(graph, left, right, { op }) {
    const [{ src, dst }, [a, b]] = [graphOf(graph), share(left, right)];
    const pair = ([e, ...rest], how) => BINARY[how](at(a, [src[e], ...rest]), at(b, [dst[e], ...rest]));
    const dot = (cell) => sum(cells([a.shape.at(-1)]).map(([k]) => pair([...cell, k], "mul")));
    const shape = resized(a.shape, 0, src.length);
    return op === "dot" ? build(shape.slice(0, -1), a.dtype, dot) : build(shape, a.dtype, (cell) => pair(cell, op));
  },
  edgeNormalize(graph, given, { by }) {
    const { src, dst } = graphOf(graph);
    const { values, dtype } = array(given ?? src.map(() => 1));
    const degree = (ends, node) => sum(values.filter((_, e) => ends[e] === node));
    const divisors = (e) =>
      ({ dst: [degree(dst, dst[e])], src: [degree(src, src[e])] })[by] ??
      [dst[e], src[e]].map((node) => Math.sqrt(degree(dst, node)));
    return build([src.length], dtype, ([e]) =>
      divisors(e).reduce((weight, divisor) => (divisor === 0 ? 0 : weight / divisor), values[e]),
    );
  },
  aggregateHetero: hetero,
  aggregateHeteroArg: (relations, nodes, options) =>
    hetero(relations, nodes, options, ["arg", "argNode", "argRelation"]),
  argBackward: (grad, arg, options) => scatterElements(grad, arg, { ...options, bounds: "winner" }),
  heteroNodeBackward: (relations, grads, winners) =>
    Object.fromEntries(
      relations.map(({ srcType, graph }) => [
        srcType,
        route(relations, grads, winners, "argNode", (other) => other.srcType === srcType, graphOf(graph).numSrc),
      ]),
    ),
  heteroEdgeBackward: (relations, grads, winners) =>
    relations.map((relation) =>
      route(relations, grads, winners, "arg", (other) => other === relation, graphOf(relation.graph).src.length),
    ),
  linear(input, weights, options) {
    const [x, weight, bias] = share(input, weights, options.bias);
    const [last, [outputs, inputs]] = [x.shape.length - 1, weight.shape];
    demand(x.shape[last] === inputs, "another inner size");
    const products = (cell) =>
      cells([inputs]).map(([k]) => at(x, resized(cell, last, k)) * at(weight, [cell[last], k]));
    return build(resized(x.shape, last, outputs), x.dtype, (cell) =>
      activated(sum(products(cell)) + (bias ? at(bias, [cell[last]]) : 0), options),
    );
  },
  ...FORMULAS,
};

/** The place of the options among each op's arguments, where it is not the third. */
const OPTIONS_AT = { edgeApply: 3, heteroNodeBackward: 3, heteroEdgeBackward: 3, ...FORMULA_OPTIONS_AT };

export function answer(op, args) {
  const [full, place] = [[...args], OPTIONS_AT[op] ?? 2];
  full[place] ??= {};
  return OPS[op](...full.slice(0, place + 1));
}

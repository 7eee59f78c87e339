// For the ops that sort, count, scan and find neighbours: a small valid call of each, and its model.
import { array, asIndex, at, build, cells, demand, resized } from "./model-arrays.mjs";
import { reducedDType } from "./model-formulas.mjs";

const table = () => ({ data: new Float32Array([1, -2, 3, 0.5, 1, -1]), shape: [3, 2] });
const scores = () => [2, 1, 0.5, 2];
const index = () => new Int32Array([1, 0, 1, 1]);

export const ORDER_CALLS = {
  sort: () => [table(), { axis: 0, descending: true }],
  topK: () => [table(), { k: 1 }],
  unique: () => [{ data: [4, 1, 0, 2, 4, 1], shape: [3, 2] }],
  nonzero: () => [{ data: new Uint8Array([0, 1, 1, 0]), dtype: "bool" }],
  bincount: () => [index(), { bounds: "skip" }],
  groupBy: () => [index(), { by: scores(), size: 3 }],
  scatterTopK: () => [scores(), index(), { k: 2, fill: -1 }],
  scatterQuantile: () => [scores(), index(), { q: 0.5, nan: "ignore" }],
  scan: () => [table(), { offsets: [0, 2, 3] }],
  nearest: () => [table(), { k: 2, radius: 3, queries: table(), batch: [0, 0, 1], queryBatch: [0, 1, 1] }],
};

export const ORDER_KEYS = "descending largest k q offsets exclusive radius queries batch queryBatch";

const range = (count) => Array.from({ length: count }, (_, i) => i);
const list = (values) => ({ shape: [values.length], dtype: "int32", values });
const scalar = (value) => ({ shape: [], dtype: "int32", values: [value] });
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : Number.isNaN(a) - Number.isNaN(b));
const sorted = (elements, value, descending) =>
  elements.toSorted((a, b) => (descending ? -1 : 1) * compare(value(a), value(b)));

function axisOf({ shape }, given) {
  const axis = Number(given) + (given < 0 ? shape.length : 0);
  demand(axis in shape, "an axis that is not there");
  return axis;
}

function first(input, { axis: given, k }, descending) {
  const x = array(input);
  const axis = axisOf(x, given ?? -1);
  const shape = resized(x.shape, axis, Number(k ?? x.shape[axis]));
  const along = (cell) => (i) => at(x, resized(cell, axis, i));
  const arg = (cell) => sorted(range(x.shape[axis]), along(cell), descending)[cell[axis]];
  return { values: build(shape, x.dtype, (cell) => along(cell)(arg(cell))), arg: build(shape, "int32", arg) };
}

/** The elements of each group. `values`, if given, must have one for each entry of the index. */
function groupsOf(input, options, values) {
  const { shape, values: entries } = asIndex(input);
  demand(shape.length === 1 && `${(values ?? { shape }).shape}` === `${shape}`, "an index of the wrong shape");
  const size = Number(options.size ?? Math.max(-1, ...entries) + 1);
  const keys = entries.map((entry) => (entry < 0 && options.bounds === "wrap" ? entry + size : entry));
  demand(options.bounds === "skip" || keys.every((key) => key >= 0 && key < size), "an index out of range");
  return range(size).map((group) => range(keys.length).filter((element) => keys[element] === group));
}

/** Each takes the op's arguments with its options last, and then whether the call is a top-level one. */
const OPS = {
  sort: (x, options) => first(x, options, options.descending),
  topK: (x, options) => first(x, options, options.largest ?? true),
  unique(input, _, isTopLevel) {
    const keys = array(input, "int32");
    const [length, width = 1] = keys.shape;
    const rows = range(length).map((row) => keys.values.slice(row * width, (row + 1) * width));
    const byColumns = (a, b) => a.map((key, column) => compare(key, b[column])).find(Boolean) ?? 0;
    const found = rows.filter((row, i) => rows.findIndex((other) => !byColumns(row, other)) === i).sort(byColumns);
    const inverse = rows.map((row) => found.findIndex((other) => !byColumns(row, other)));
    const shape = resized(keys.shape, 0, isTopLevel ? found.length : length);
    return {
      count: scalar(found.length),
      values: build(shape, keys.dtype, ([row, column = 0]) => found[row]?.[column] ?? 0),
      inverse: list(inverse),
      counts: list(range(shape[0]).map((row) => inverse.filter((number) => number === row).length)),
    };
  },
  nonzero(input, _, isTopLevel) {
    const { values, dtype } = array(input, "bool");
    demand(dtype === "bool", "a mask that is not bool");
    const trues = range(values.length).filter((i) => values[i]);
    return { count: scalar(trues.length), index: list(isTopLevel ? trues : values.map((_, i) => trues[i] ?? -1)) };
  },
  bincount: (index, options) => list(groupsOf(index, options).map(({ length }) => length)),
  groupBy(index, options) {
    const by = options.by == null ? undefined : array(options.by);
    const groups = groupsOf(index, options, by).map((group) => sorted(group, (i) => by?.values[i], options.descending));
    const offsets = range(groups.length + 1).map((group) => groups.slice(0, group).flat().length);
    return { order: list(groups.flat()), offsets: list(offsets) };
  },
  scatterTopK(src, index, options) {
    const x = array(src);
    const groups = groupsOf(index, options, x).map((group) =>
      sorted(group, (i) => x.values[i], options.largest ?? true),
    );
    const shape = [groups.length, Number(options.k)];
    return {
      values: build(shape, x.dtype, ([group, rank]) => x.values[groups[group][rank]] ?? Number(options.fill ?? 0)),
      arg: build(shape, "int32", ([group, rank]) => groups[group][rank] ?? -1),
    };
  },
  scatterQuantile(src, index, options) {
    const x = array(src);
    const groups = groupsOf(index, options, x);
    demand(options.q >= 0 && options.q <= 1, "a q outside [0, 1]");
    return build([groups.length], x.dtype, ([group]) => {
      const all = groups[group].map((i) => x.values[i]).sort(compare);
      const values = all.filter((value) => options.nan !== "ignore" || !Number.isNaN(value));
      if (values.length === 0) return Number(options.fill ?? 0);
      const position = Number(options.q) * (values.length - 1);
      const [low, high] = [values[Math.floor(position)], values[Math.ceil(position)]];
      return values.some(Number.isNaN) ? NaN : low + (high - low) * (position % 1);
    });
  },
  scan(input, { axis: given, reduce, offsets, exclusive, dtype }) {
    const x = array(input);
    const axis = axisOf(x, given ?? 0);
    const starts = offsets == null ? [0, x.shape[axis]] : asIndex(offsets).values;
    const ends = [starts[0], starts.at(-1)];
    demand(`${ends}` === `0,${x.shape[axis]}` && `${starts.toSorted(compare)}` === `${starts}`, "bad offsets");
    return build(x.shape, reducedDType(x.dtype, { reduce, dtype }), (cell) => {
      const members = range(cell[axis] + !exclusive).slice(starts.findLast((start) => start <= cell[axis]));
      const values = members.map((i) => at(x, resized(cell, axis, i)));
      return Math[reduce]?.(...values) ?? values.reduce((sum, value) => sum + value, 0);
    });
  },
  nearest(input, options) {
    const [points, queries] = [array(input), array(options.queries ?? input)];
    const given = [options.batch, options.queries == null ? options.batch : options.queryBatch];
    const [batch, queryBatch] = given.map((numbers) => (numbers == null ? [] : asIndex(numbers).values));
    demand(
      [batch, queryBatch].every((numbers) => `${numbers.toSorted(compare)}` === `${numbers}`),
      "a batch that falls",
    );
    const distance = (query) => (point) =>
      Math.sqrt(
        cells([points.shape[1]]).reduce((sum, [c]) => sum + (at(points, [point, c]) - at(queries, [query, c])) ** 2, 0),
      );
    const mayFind = (query) => (point) =>
      batch[point] === queryBatch[query] &&
      distance(query)(point) < (options.radius ?? Infinity) &&
      (point !== query || options.queries != null || options.includeSelf);
    const found = ([query, rank]) => sorted(range(points.shape[0]).filter(mayFind(query)), distance(query))[rank] ?? -1;
    const shape = [queries.shape[0], Number(options.k)];
    return {
      index: build(shape, "int32", found),
      distance: build(shape, "float32", (cell) => (found(cell) < 0 ? Infinity : distance(cell[0])(found(cell)))),
    };
  },
};

export function orderAnswer(op, args, isTopLevel) {
  const inputs = op.startsWith("scatter") ? 2 : 1;
  return OPS[op](...args.slice(0, inputs), args[inputs] ?? {}, isTopLevel);
}

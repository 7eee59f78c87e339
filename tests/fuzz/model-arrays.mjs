// Inputs and results as the model sees them: {shape, values, dtype}, with plain numbers for values.

export function demand(condition, what) {
  if (!condition) throw new Error(`strew accepted ${what}`);
}

const HALVES = {
  float16(bits) {
    const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
    const size =
      exponent === 31
        ? fraction
          ? NaN
          : Infinity
        : (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
    return bits >> 15 ? -size : size;
  },
  bfloat16: (bits) => new Float32Array(Uint32Array.of(bits << 16).buffer)[0],
};

export function array(input, fallback = "float32") {
  const isDescribed = typeof input === "object" && !Array.isArray(input) && !ArrayBuffer.isView(input);
  const { data, shape = null, dims, dtype: named, type } = isDescribed ? input : { data: input };
  let [own, values, dtype] = [[], [], named ?? type];
  if (ArrayBuffer.isView(data)) {
    dtype ??= data.constructor.name.replace(/Big|Clamped|Array/g, "").toLowerCase();
    const read = HALVES[dtype] ?? (dtype === "bool" ? (value) => Math.min(value, 1) : Number);
    for (let i = 0; i < data.length; i += dtype.startsWith("complex") ? 2 : 1) values.push(read(data[i]));
    own = [values.length];
  } else {
    for (let row = data; Array.isArray(row); row = row[0]) own.push(row.length);
    values = [data].flat(Infinity);
    demand(
      values.every((value) => ["number", "bigint", "boolean"].includes(typeof value)),
      "what is not a number",
    );
    values = values.map(Number);
  }
  own = (shape ?? dims ?? own).map(Number);
  demand(own.reduce((count, size) => count * size, 1) === values.length, "a shape that does not fit the values");
  return { shape: own, values, dtype: dtype ?? fallback, isPlain: dtype == null };
}

export function asIndex(input) {
  const index = array(input, "int32");
  demand(/int/.test(index.dtype) && index.values.every(Number.isInteger), "an index that is not of integers");
  return index;
}

/** The inputs, with plain numbers in the dtype of the others. An absent one is undefined. */
export function share(...inputs) {
  const arrays = inputs.map((input) => (input == null ? undefined : array(input)));
  const { dtype } = arrays.find((x) => x && !x.isPlain) ?? { dtype: "float32" };
  demand(
    arrays.every((x) => !x || x.isPlain || x.dtype === dtype),
    "two dtypes",
  );
  return arrays.map((x) => x && { ...x, dtype });
}

export function graphOf({ src, dst, edgeIndex, numNodes, numSrc, numDst }) {
  const both = edgeIndex == null ? [...asIndex(src).values, ...asIndex(dst).values] : asIndex(edgeIndex).values;
  const [ends, sizes] = [
    [both.slice(0, both.length / 2), both.slice(both.length / 2)],
    [numSrc ?? numNodes, numDst ?? numNodes].map(Number),
  ];
  demand(
    ends.every((nodes, k) => nodes.every((node) => node >= 0 && node < sizes[k])),
    "an edge to no node",
  );
  return { src: ends[0], dst: ends[1], numSrc: sizes[0], numDst: sizes[1] };
}

export const cells = (shape) =>
  shape.includes(0)
    ? []
    : shape.reduce((list, size) => list.flatMap((cell) => Array.from({ length: size }, (_, i) => [...cell, i])), [[]]);

export const resized = (list, axis, value) => list.toSpliced(axis, 1, value);

export function at({ shape, values }, cell) {
  demand(
    cell.length === shape.length && cell.every((i, k) => i >= 0 && i < shape[k]),
    `a cell [${cell}] outside [${shape}]`,
  );
  return values[cell.reduce((flat, i, k) => flat * shape[k] + i, 0)];
}

function stored(value, dtype) {
  const [, unsigned, bits] = /^(u?)int(\d+)/.exec(dtype) ?? [];
  if (bits) return Number((unsigned ? BigInt.asUintN : BigInt.asIntN)(Number(bits), BigInt(value)));
  return dtype === "bool" ? Math.min(value, 1) : value;
}

export const build = (shape, dtype, value) => ({
  shape,
  dtype,
  values: cells(shape).map((cell) => stored(value(cell), dtype)),
});

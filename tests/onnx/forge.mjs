// Writes small ONNX files, sound or not. Field numbers are those of onnx.proto.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

/** Each field is `[number, value]`. A bigint is an integer, a number a float, and anything else text or bytes. */
export function message(...fields) {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === "bigint") writer.tag(number, WireType.Varint).int64(value);
    else if (typeof value === "number") writer.tag(number, WireType.Bit32).float(value);
    else writer.tag(number, WireType.LengthDelimited)[typeof value === "string" ? "string" : "bytes"](value);
  }
  return writer.finish();
}

const repeated = (number, values) => values.map((value) => [number, value]);
const TYPES = {
  float32: [1n, Float32Array],
  int32: [6n, Int32Array],
  int64: [7n, BigInt64Array],
  bool: [9n, Uint8Array],
};

export function weight(name, dtype, shape, values, ...more) {
  const [number, Class] = TYPES[dtype];
  const bytes = values ? [[9, new Uint8Array(Class.from(values, dtype === "int64" ? BigInt : Number).buffer)]] : [];
  return message(...repeated(1, shape.map(BigInt)), [2, number], [8, name], ...bytes, ...more);
}

/** The fields of a weight that is in another file. */
export const storedIn = (location) => [
  [14, 1n],
  [13, message([1, "location"], [2, location])],
];

export function port(name, dtype = "float32", shape = ["n"]) {
  const dims = shape.map((size) => message(typeof size === "string" ? [2, size] : [1, BigInt(size)]));
  return message([1, name], [2, message([1, message([1, TYPES[dtype][0]], [2, message(...repeated(1, dims))])])]);
}

/** An attribute is a bigint, a list of them, a number, text, or a graph's bytes. */
export function node(type, inputs, outputs, { name = "", ...attributes } = {}) {
  const kinds = { number: [1n, 2], bigint: [2n, 3], string: [3n, 4], object: [5n, 6] };
  const fields = Object.entries(attributes).map(([key, value]) => {
    const [kind, number] = Array.isArray(value) ? [7n, 8] : kinds[typeof value];
    return message([1, key], [20, kind], ...repeated(number, [value].flat()));
  });
  return message(...repeated(1, inputs), ...repeated(2, outputs), [3, name], [4, type], ...repeated(5, fields));
}

export const graph = (nodes, { inputs = [port("x")], outputs = [port("y")], weights = [] } = {}) =>
  Buffer.concat(
    [...repeated(1, nodes), ...repeated(5, weights), ...repeated(11, inputs), ...repeated(12, outputs)].map((field) =>
      message(field),
    ),
  );

export const model = (nodes, { opset = 18, ...rest } = {}) =>
  message([1, 9n], [7, graph(nodes, rest)], [8, message([2, BigInt(opset)])]);

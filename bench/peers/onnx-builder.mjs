// Writes an ONNX model, with just enough of protobuf.

const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
/** One protobuf field as Blob parts; `value` is an integer, a string, a typed array or a list of fields. */
function field(id, value) {
  if (typeof value === "number") return new Uint8Array([...varint(id * 8), ...varint(value)]);
  const body = new Blob(Array.isArray(value) ? value : [value]);
  return new Blob([new Uint8Array([...varint(id * 8 + 2), ...varint(body.size)]), body]);
}
const ONNX_TYPES = { Float32Array: 1, Int32Array: 6, BigInt64Array: 7 };

/** Builds an opset 18 model whose f32 output is the last node's. */
export function onnxBuilder() {
  const graph = [field(2, "g")];
  let last;
  const add = (id, fields) => {
    last = `t${graph.length}`;
    graph.push(field(id, fields(last)));
    return last;
  };
  const attribute = ([name, v]) =>
    field(5, [field(1, name), ...(typeof v === "number" ? [field(3, v), field(20, 2)] : [field(4, v), field(20, 3)])]);
  return {
    constant: (data, shape) =>
      add(5, (name) => [
        ...shape.map((d) => field(1, d)),
        field(2, ONNX_TYPES[data.constructor.name]),
        field(8, name),
        field(9, data),
      ]),
    node: (type, inputs, attributes = {}) =>
      add(1, (name) => [
        ...inputs.map((i) => field(1, i)),
        field(2, name),
        field(4, type),
        ...Object.entries(attributes).map(attribute),
      ]),
    async bytes() {
      const output = field(12, [field(1, last), field(2, [field(1, [field(1, 1)])])]);
      const model = new Blob([field(1, 8), field(8, [field(2, 18)]), field(7, [...graph, output])]);
      return new Uint8Array(await model.arrayBuffer());
    },
  };
}

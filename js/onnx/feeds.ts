// Checks a caller's inputs against the model's ports, and makes values of them.
import type { Engine, Graph, HostInput, Input, Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import { another, hasMethod, isPlain, isTensor } from "../nn/check.js";
import { refuse } from "../nn/files/errors.js";
import { DTYPE_OF_CLASS, tagOf } from "../shared/dtypes.js";
import { show } from "../shared/show.js";
import type { Context } from "./context.js";
import { blaming, type Declared } from "./graph.js";
import { heldAs, onEngine, type Value } from "./value.js";

/**
 * By the inputs' names. A missing or unknown name, or a shape that its port rules out, is an error that shows the port.
 * Plain numbers take the port's dtype. An integer port takes any integer dtype, and one of shape [2, E] a Graph too,
 * though none with padding. int64 is worked on in 32 bits, and a value that does not fit is ARITHMETIC.
 */
export type Feeds = Record<string, Input | Graph>;

const describe = ({ name, dtype, shape }: Declared): string =>
  `${show(name)}: ${dtype}${shape ? ` [${shape.join(", ")}]` : ""}`;

/** The typed array of a host input, or its plain numbers. */
const dataOf = (input: HostInput): unknown =>
  ArrayBuffer.isView(input) ? input : ((input as { data?: unknown }).data ?? input);

/** A copy of a host input on the engine, and its integers in 32 bits if it has those. */
function upload(engine: Engine, input: HostInput, port: Declared): [Tensor, Int32Array?] {
  const data = dataOf(input);
  const isTyped = ArrayBuffer.isView(data) && DTYPE_OF_CLASS[tagOf(data)] !== undefined;
  const isPlainNumbers = !isTyped && (input as { dtype?: unknown }).dtype == null;
  const tensor = engine.tensor(input, { dtype: isPlainNumbers ? port.dtype : undefined });
  if (port.dtype === "float32" || /float|complex/.test(tensor.dtype)) return [tensor];
  const items = (isTyped ? data : [data].flat(8)) as ArrayLike<number | bigint>;
  const narrow = new Int32Array(items.length);
  for (let at = 0; at < items.length; at++) {
    const item = Number(items[at]);
    narrow[at] = item;
    if (narrow[at] !== item) refuse("ARITHMETIC", `${items[at]} does not fit in the 32 bits that strew works in`);
  }
  return [tensor, narrow];
}

function edgesOf(engine: Engine, graph: Graph): Tensor {
  const { src, dst } = graph.edges();
  if (src.realRows())
    refuse("BAD_ARGUMENT", "the graph may have padding edges, which an exported model would take for real ones");
  return engine.concat([src, dst]).reshape([2, graph.numEdges]);
}

/** The input in the dtype that it is worked on in. */
function narrowed(c: Context, tensor: Tensor, port: Declared): Value {
  const isFloat = /float|complex/.test(tensor.dtype);
  const fits = port.dtype === "float32" ? isFloat : !isFloat && (port.dtype === "bool" || tensor.dtype !== "bool");
  if (!fits) refuse("UNSUPPORTED_DTYPE", `it is given ${tensor.dtype}`);
  const held = tensor.cast(heldAs(port.dtype));
  const mayWrap = held.dtype === "int32" && ["int64", "uint32"].includes(tensor.dtype);
  return onEngine(mayWrap ? c.exact(held, "int64", () => tensor.cast("float32")) : held, port.dtype);
}

/** `sizes` has each named size that an earlier input has shown, with that input. */
function checkShape(shape: readonly number[], port: Declared, sizes: Map<string, [number, string]>): void {
  const refuseShape = (why = ""): never => refuse("SHAPE_MISMATCH", `it is given shape ${show(shape)}${why}`);
  if (port.shape && port.shape.length !== shape.length) refuseShape();
  for (const [axis, size] of port.shape?.entries() ?? []) {
    const given = shape[axis] as number;
    if (typeof size === "number" && size !== given)
      refuseShape(". If that size should vary, export the model with it dynamic");
    if (typeof size === "number" || size === "?") continue;
    const [known, from] = sizes.get(size) ?? [given, port.name];
    if (known !== given) refuseShape(`, but ${size} is ${known} in ${show(from)}`);
    sizes.set(size, [known, from]);
  }
}

/** Call it in a scope. Each value has a handle of its own, and `c` gets the inputs' stores. */
export function valuesOf(c: Context, ports: Declared[], feeds: Feeds): Map<string, Value> {
  const { engine, memory } = c;
  if (!isPlain(feeds) || isTensor(feeds))
    refuse("BAD_ARGUMENT", `feeds is ${show(feeds)}, expected an object of inputs by name`);
  const listing = `the model takes ${ports.map(describe).join(", ") || "none"}`;
  const unknown = Object.keys(feeds).find((key) => feeds[key] != null && !ports.some(({ name }) => name === key));
  if (unknown !== undefined) refuse("BAD_ARGUMENT", `there is no input ${show(unknown)}; ${listing}`);

  const sizes = new Map<string, [number, string]>();
  function fed(port: Declared, input: Input | Graph): Value {
    const graph = hasMethod(input, "withSelfLoops") ? (input as Graph) : undefined;
    const [tensor, integers] = graph
      ? [edgesOf(engine, graph)]
      : isTensor(input)
        ? [input]
        : upload(engine, input as HostInput, port);
    // Unlike a reshape, this refuses another engine's tensor.
    const own = engine.broadcastTo(tensor, tensor.shape);
    checkShape(own.shape, port, sizes);
    if (port.dtype === "float32" || /float|complex/.test(own.dtype)) {
      c.floatInputs.push(tensor === input ? (insideOf(engine).originals.get(tensor) ?? tensor) : undefined);
      return narrowed(c, own, port);
    }
    const store = integers ? memory.ofArray(`${own.shape}`, integers) : memory.ofHandle(graph ?? tensor);
    c.stores.set(store.id, store);
    const given = { ...onEngine(own), origin: { id: store.id, owner: store.id } };
    return c.remember(`input ${port.dtype}`, [given], () => [narrowed(c, own, port)])[0] as Value;
  }

  const values = new Map<string, Value>();
  for (const port of ports) {
    const input = Object.hasOwn(feeds, port.name) ? feeds[port.name] : undefined;
    if (input == null) refuse("BAD_ARGUMENT", `the input ${show(port.name)} is missing; ${listing}`);
    c.label = `the input ${describe(port)}`;
    const value = blaming(c.label, () => fed(port, input));
    values.set(port.name, { ...value, tensor: another(value.tensor as Tensor) });
  }
  const shapes = [...values.values()].map(({ shape }) => shape).join(";");
  c.stores.set(0, memory.ofSizes(shapes, [...c.stores.values()]));
  return values;
}

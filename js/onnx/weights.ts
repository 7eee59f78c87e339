// Reads the arrays that a file holds, as values.
import type { DType, Engine } from "../core/index.js";
import { arrayOf, byteLengthOf, sizeOf, viewOf } from "../nn/files/arrays.js";
import { badFile } from "../nn/files/errors.js";
import { show } from "../shared/show.js";
import { counter, LIMITS } from "./limits.js";
import type { Message } from "./message.js";
import { FEW, filled, heldAs, type Item, type Kind, onEngine, onHost, spanOf, type Value } from "./value.js";

/** By ONNX's number for each. */
const DTYPES: Record<number, DType | undefined> = {
  1: "float32",
  2: "uint8",
  3: "int8",
  4: "uint16",
  5: "int16",
  6: "int32",
  7: "int64",
  9: "bool",
  10: "float16",
  11: "float64",
  16: "bfloat16",
};

const dtypeOf = (number: number): DType => DTYPES[number] ?? badFile(`strew has no dtype for ONNX's number ${number}`);
/** Every float is worked on as float32. */
export const kindOf = (number: number): Kind =>
  dtypeOf(number).includes("float") ? "float32" : (dtypeOf(number) as Kind);

export type ExternalData = Record<string, ArrayBuffer | Uint8Array>;

function externalBytes(array: Message, files: ExternalData, length: number): Uint8Array {
  const entries = array.entries(13);
  const [name = "", offset] = [entries.get("location"), Number(entries.get("offset") ?? 0)];
  if (!Object.hasOwn(files, name))
    badFile(
      `its weights are in the file ${show(name)}, which torch writes beside the model; pass that as externalData: {${show(name)}: bytes}`,
    );
  const [file, end] = [viewOf(files[name] as Uint8Array), offset + Number(entries.get("length") ?? length)];
  if (!(Number.isInteger(offset) && offset >= 0 && end <= file.length))
    badFile(`it needs bytes ${offset} to ${end} of ${show(name)}, which has ${file.length}; is that the right file?`);
  return file.subarray(offset, end);
}

/** The bytes of an array that is stored as a list of numbers. */
function listedBytes(array: Message, dtype: DType): Uint8Array {
  if (dtype === "float32" || dtype === "float64") return array.joined(dtype === "float32" ? 4 : 10);
  const [wide, size] = [
    new Uint8Array(BigInt64Array.from(array.integers(dtype === "int64" ? 7 : 5)).buffer),
    sizeOf(dtype),
  ];
  return wide.filter((_, at) => at % 8 < size);
}

/** Gives the function that reads each TensorProto of one model. It makes a tensor for any that is not small. */
export function weightReader(engine: Engine, files: ExternalData): (array: Message) => Value {
  const count = counter(LIMITS.bytes, "bytes of weights");
  return (array) => {
    const [name, dtype, kind] = [array.text(8), dtypeOf(array.integer(2)), kindOf(array.integer(2))];
    const shape = array.integers(1).map(Number);
    const length = byteLengthOf(name, dtype, shape);
    count(4 * spanOf(shape));
    const bytes =
      array.integer(14) === 1
        ? externalBytes(array, files, length)
        : (array.chunks(9).at(-1) ?? listedBytes(array, dtype));
    if (bytes.length !== length)
      badFile(`${show(name)} has ${bytes.length} bytes, but ${dtype} ${show(shape)} takes ${length}`);
    // A model of fixed sizes stores the zeros that its scatters start from, and those are faster if known.
    if (length > 0 && bytes.every((byte) => byte === 0)) return filled(0, kind, shape);
    const stored = arrayOf(bytes.slice(), shape, dtype);
    if (!dtype.endsWith("float16") && stored.data.length <= (kind === "float32" ? 1 : FEW))
      return onHost([...stored.data] as Item[], kind, shape);
    const wide = dtype === "int64" && (stored.data as BigInt64Array).find((item) => item !== BigInt.asIntN(32, item));
    if (wide) badFile(`${show(name)} has ${wide}, but an integer array of over ${FEW} elements must fit in 32 bits`);
    const tensor = engine.scope(() => engine.cast(stored, heldAs(kind)));
    return onEngine(tensor, kind);
  };
}

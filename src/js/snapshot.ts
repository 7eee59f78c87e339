// Copies a call's arguments, for when they must be read after it has returned.
import { tagOf } from "./dtypes.js";
import { StrewError } from "./error.js";
import { isHandle } from "./handles.js";

/** Deeper than any argument that means something. */
const DEEPEST = 16;
/** Fields that a class may keep behind getters, as onnxruntime-web's tensors do. */
const FIELDS = ["data", "shape", "dims", "dtype", "type", "src", "dst", "edgeIndex", "numNodes", "numSrc", "numDst"];

/** What cannot be copied is left as it is, for the op to refuse in its own words. */
export function snapshot(args: unknown[]): unknown[] {
  const copies = new Map<object, unknown>();
  const remember = <T>(original: object, copy: T): T => {
    copies.set(original, copy);
    return copy;
  };

  function copyOf(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || value === null || isHandle(value) || depth > DEEPEST) return value;
    if (copies.has(value)) return copies.get(value);
    try {
      // The `slice` that all typed arrays inherit, and not the array's own: that of Node's Buffer shares its memory.
      if (ArrayBuffer.isView(value)) return remember(value, Uint8Array.prototype.slice.call(value));
      if (Array.isArray(value)) {
        const list = remember(value, value.slice());
        for (let i = 0; i < list.length && list[i] !== undefined; i++) list[i] = copyOf(list[i], depth + 1);
        return list;
      }
      if (!("data" in value) && tagOf(value) !== "Object") return value;
      const fields = value as Record<string, unknown>;
      const object: Record<string, unknown> = remember(value, Object.create(null));
      for (const key in fields) object[key] = copyOf(fields[key], depth + 1);
      for (const key of FIELDS) {
        if (!(key in object) && key in fields)
          Object.defineProperty(object, key, { value: copyOf(fields[key], depth + 1) });
      }
      return object;
    } catch (cause) {
      if (cause instanceof StrewError) throw cause;
      if (ArrayBuffer.isView(value) && cause instanceof RangeError) {
        throw new StrewError("OUT_OF_MEMORY", "JavaScript has no room for a copy of an input", { cause });
      }
      return remember(value, value);
    }
  }
  return args.map((arg) => copyOf(arg, 0));
}

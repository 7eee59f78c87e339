// Copies a call's arguments, for when they must be read after it has returned.
import { DTYPE_OF_CLASS, tagOf } from "./dtypes.js";
import { StrewError } from "./error.js";
import { keysOf } from "./fields.js";
import { isHandle } from "./handles.js";

/** Deeper than any argument that means something. */
const DEEPEST = 16;

/** By the built-in class: a subclass's `slice` may share memory, as that of Node's Buffer does, or not work at all. */
function copyOfTyped(array: ArrayBufferView): unknown {
  const tag = tagOf(array);
  if (!DTYPE_OF_CLASS[tag]) return array;
  try {
    return Reflect.construct(Reflect.get(globalThis, tag), [array]);
  } catch (cause) {
    if (!(cause instanceof RangeError)) return array;
    throw new StrewError("OUT_OF_MEMORY", "JavaScript has no room for a copy of an input", { cause });
  }
}

/** What cannot be read is left as it is, for the op to refuse in its own words if it has a use for it. */
export function snapshot(args: unknown[]): unknown[] {
  const copies = new Map<object, unknown>();
  const remember = <T>(original: object, copy: T): T => {
    copies.set(original, copy);
    return copy;
  };

  function copyOfObject(fields: Record<string, unknown>, depth: number): unknown {
    const object: Record<string, unknown> = remember(fields, Object.create(null));
    for (const key of keysOf(fields)) {
      try {
        object[key] = fields[key];
      } catch {
        Object.defineProperty(object, key, { enumerable: true, get: () => fields[key] });
        continue;
      }
      object[key] = copyOf(object[key], depth + 1);
    }
    return object;
  }

  function copyOf(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || value === null || isHandle(value) || depth > DEEPEST) return value;
    if (copies.has(value)) return copies.get(value);
    try {
      if (ArrayBuffer.isView(value)) return remember(value, copyOfTyped(value));
      if (Array.isArray(value)) {
        // No op reads past a hole, and a sparse array may be billions long.
        const list = remember<unknown[]>(value, []);
        for (let i = 0; i < value.length && value[i] !== undefined; i++) list.push(copyOf(value[i], depth + 1));
        list.length = value.length;
        return list;
      }
      if (!("data" in value) && tagOf(value) !== "Object") return value;
      return copyOfObject(value as Record<string, unknown>, depth);
    } catch (error) {
      if (error instanceof StrewError) throw error;
      return remember(value, value);
    }
  }
  return args.map((arg) => copyOf(arg, 0));
}

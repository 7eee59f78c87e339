// Copies a call's arguments, for when they must be read after it has returned.
import { DTYPE_OF_CLASS, tagOf } from "../shared/dtypes.js";
import { keysOf } from "../shared/fields.js";
import { StrewError } from "./error.js";
import { isHandle } from "./handles.js";

/** Deeper than any argument that means something. */
const DEEPEST = 16;

/** The largest array that any engine takes, as `MAX_BYTES` in src/block.rs. */
const MOST_BYTES = 2 ** 31 - 64;
/** Stands for a value that could not be read. No op takes it. */
const UNREADABLE = Symbol();

/** By the built-in class: a subclass's `slice` may share memory, as that of Node's Buffer does, or not work at all. */
function copyOfTyped(array: ArrayBufferView): unknown {
  const tag = tagOf(array);
  // The op will refuse an array that is too large, and an empty one may be detached.
  if (!DTYPE_OF_CLASS[tag] || array.byteLength > MOST_BYTES || array.byteLength === 0) return array;
  try {
    return Reflect.construct(Reflect.get(globalThis, tag), [array]);
  } catch (cause) {
    throw new StrewError("OUT_OF_MEMORY", "JavaScript has no room for a copy of an input", { cause });
  }
}

/**
 * What cannot be read is left for the op to refuse, if it has a use for it. It is never read again later, when the
 * caller may have changed it: the first failure may have been only a full stack.
 */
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
      } catch (error) {
        const get = (): never => {
          throw error;
        };
        Object.defineProperty(object, key, { enumerable: true, get });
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
      return remember(value, UNREADABLE);
    }
  }
  return args.map((arg) => copyOf(arg, 0));
}

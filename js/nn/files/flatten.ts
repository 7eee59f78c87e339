// Lists what nested dicts, lists and tuples hold, under keys joined by ".". A pickle may use one container many times,
// or inside itself, so a few bytes can stand for endless keys. The walk counts what it meets, and stops at the limits.
import { badFile } from "./errors.js";
import { damaged } from "./fields.js";
import { partsOf, type Value } from "./pickle.js";

const MAX_DEPTH = 100;
const MAX_VALUES = 1_000_000;

type Leaf = [key: string, value: Value | undefined];

/**
 * Every value but None, with its key. A dict's key that has no spelling here, such as an enum's member, is "?", and its
 * value is given as undefined. `spend` is told the length of each key, and may refuse.
 */
export function flatten(root: Value, spend: (bytes: number) => void): Leaf[] {
  const leaves: Leaf[] = [];
  let values = 0;

  function count(text: string, depth: number): string {
    if (depth > MAX_DEPTH) badFile(`the pickle contains itself, or is nested over ${MAX_DEPTH} deep`);
    if (++values > MAX_VALUES) badFile(`the pickle has over ${MAX_VALUES} values; save long lists as tensors`);
    spend(text.length);
    return text;
  }

  /** A dict's key as Python prints it. PyG names a relation by a tuple: ('user', 'rates', 'movie'). */
  function spell(key: Value, depth: number): string | undefined {
    if (!Array.isArray(key)) return key === null ? "None" : key === true ? "True" : key === false ? "False" : `${key}`;
    if (key[0] !== "tuple") return undefined;
    const parts = key[1].map(
      (item) => count(typeof item === "string" ? `'${item}'` : "", depth) || spell(item, depth + 1),
    );
    return parts.includes(undefined) ? undefined : `(${parts.join(", ")}${parts.length === 1 ? "," : ""})`;
  }

  function walk(key: string, value: Value | undefined, depth: number): void {
    count(key, depth);
    const [type, items] = partsOf(value);
    const prefix = key && `${key}.`;
    if (type === "dict") {
      if (items.length % 2) damaged();
      for (let i = 0; i < items.length; i += 2) {
        const name = spell(items[i] as Value, depth);
        walk(prefix + (name ?? "?"), name === undefined ? name : items[i + 1], depth + 1);
      }
    } else if (type === "list" || type === "tuple") {
      for (let i = 0; i < items.length; i++) walk(prefix + i, items[i], depth + 1);
    } else if (value !== null) {
      leaves.push([key, value]);
    }
  }

  walk("", root, 0);
  return leaves;
}

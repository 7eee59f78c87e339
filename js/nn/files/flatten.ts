// Lists what nested dicts, lists and tuples hold, under keys joined by ".". A pickle may use one container many times,
// or inside itself, so a few bytes can stand for endless keys. The walk counts what it meets, and stops at the limits.
import { badFile } from "./errors.js";
import { isThing, type Value } from "./pickle.js";

const MAX_DEPTH = 100;
const MAX_VALUES = 1_000_000;
const MAX_KEY_CHARACTERS = 100_000_000;

/** Stands for every dict key that has no spelling here, such as an enum's member. */
const UNSPELLED = "?";

/** Every value but None, with its key. A value whose key cannot be spelled is given as undefined. */
export function flatten(root: Value): [key: string, value: Value | undefined][] {
  const leaves: [string, Value | undefined][] = [];
  let [values, characters] = [0, 0];

  function count(text: string, depth: number): void {
    if (depth > MAX_DEPTH) badFile(`the data contains itself, or is nested over ${MAX_DEPTH} deep`);
    characters += text.length;
    if (++values > MAX_VALUES || characters > MAX_KEY_CHARACTERS) {
      badFile(
        `the data has over ${MAX_VALUES} values, or keys of over ${MAX_KEY_CHARACTERS} characters; save long lists as tensors`,
      );
    }
  }

  /** A dict's key as Python prints it. PyG names a relation by a tuple: ('user', 'rates', 'movie'). */
  function spell(key: Value, depth: number): string | undefined {
    if (!isThing(key)) return key === null ? "None" : key === true ? "True" : key === false ? "False" : String(key);
    const { type, items } = key;
    if (type === "float") return String(items[0]).replace(/^-?\d+$/, "$&.0");
    if (type !== "tuple") return undefined;
    const parts = items.map((item) => {
      count(typeof item === "string" ? item : "", depth);
      return typeof item === "string" ? `'${item}'` : spell(item, depth + 1);
    });
    return parts.includes(undefined) ? undefined : `(${parts.join(", ")}${parts.length === 1 ? "," : ""})`;
  }

  function walk(key: string, value: Value | undefined, depth: number): void {
    count(key, depth);
    const enter = (name: string | number, item?: Value) => walk(key ? `${key}.${name}` : `${name}`, item, depth + 1);
    const { type, items } = isThing(value) ? value : { type: "", items: [] };
    if (type === "dict") {
      for (let i = 0; i < items.length; i += 2) {
        const name = spell(items[i] as Value, depth);
        if (name === undefined) enter(UNSPELLED);
        else enter(name, items[i + 1]);
      }
    } else if (type === "list" || type === "tuple") {
      for (const [i, item] of items.entries()) enter(i, item);
    } else if (value !== null) {
      leaves.push([key, type === "float" ? items[0] : value]);
    }
  }

  walk("", root, 0);
  return leaves;
}

// When handles end without being disposed by hand: at the end of a scope, or after garbage collection.
import { StrewError } from "./error.js";
import { type Handle, isHandle, slotOf } from "./handles.js";

/** The handles in a value, through arrays, Maps and plain objects. */
export function handlesIn(value: unknown): Set<Handle> {
  const handles = new Set<Handle>();
  const found = new Set([value]);
  for (const item of found) {
    if (typeof item !== "object" || item === null) continue;
    if (isHandle(item)) {
      handles.add(item);
      continue;
    }
    const prototype: unknown = Object.getPrototypeOf(item);
    const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
    const inside =
      item instanceof Map
        ? [...item.keys(), ...item.values()]
        : Array.isArray(item) || isPlain
          ? Object.values(item)
          : [];
    for (const part of inside) if (typeof part === "object") found.add(part);
  }
  return handles;
}

export class Lifetimes {
  /** For each open scope, innermost last, the handles that it will dispose. */
  readonly #scopes: Set<Handle>[] = [];
  readonly #registry: FinalizationRegistry<number>;
  /** Most handles are disposed before this job ends, and then never pay for the registry. */
  readonly #young = new Set<Handle>();
  #isAging = false;

  constructor(release: (slot: number) => void) {
    this.#registry = new FinalizationRegistry(release);
  }

  add<T extends Handle>(handle: T): T {
    this.#scopes.at(-1)?.add(handle);
    this.#young.add(handle);
    if (!this.#isAging) {
      this.#isAging = true;
      queueMicrotask(() => {
        for (const survivor of this.#young) this.#registry.register(survivor, slotOf(survivor), survivor);
        this.#young.clear();
        this.#isAging = false;
      });
    }
    return handle;
  }

  remove(handle: Handle): void {
    if (!this.#young.delete(handle)) this.#registry.unregister(handle);
    this.keep(handle);
  }

  keep(handle: Handle): void {
    for (const scope of this.#scopes) scope.delete(handle);
  }

  scope<T>(body: () => T): T {
    if (typeof body !== "function") throw new StrewError("BAD_ARGUMENT", "scope: body must be a function");
    const made = new Set<Handle>();
    this.#scopes.push(made);
    try {
      const result = body();
      if (typeof (result as PromiseLike<unknown> | null | undefined)?.then === "function") {
        // Its handles are about to go, so it will most likely reject, and the error below has said why.
        (result as PromiseLike<unknown>).then(undefined, () => {});
        throw new StrewError(
          "BAD_ARGUMENT",
          "scope: body returned a promise, but must be synchronous; read after the scope",
        );
      }
      for (const handle of handlesIn(result)) if (made.delete(handle)) this.#scopes.at(-2)?.add(handle);
      return result;
    } finally {
      this.#scopes.pop();
      for (const handle of made) handle.dispose();
    }
  }
}

// When handles end without being disposed by hand: at the end of a scope, or after garbage collection.
import { StrewError } from "./error.js";
import { type Handle, isHandle, slotOf } from "./handles.js";

/** The handles in a value, through arrays, Maps and plain objects. */
export function handlesIn(value: unknown): Iterable<Handle> {
  if (typeof value === "object" && value !== null && isHandle(value)) return [value];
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

function runBody<T>(body: () => T): T {
  if (typeof body !== "function") throw new StrewError("BAD_ARGUMENT", "scope: body must be a function");
  const result = body();
  if (typeof (result as PromiseLike<unknown> | null | undefined)?.then !== "function") return result;
  // Its handles are about to go, so it will most likely reject, and the error below has said why.
  (result as PromiseLike<unknown>).then(undefined, () => {});
  throw new StrewError("BAD_ARGUMENT", "scope: body returned a promise, but must be synchronous; read after the scope");
}

export class Lifetimes {
  /** For each open scope, innermost last, the handles that it will dispose. */
  readonly #scopes: Set<Handle>[] = [];
  readonly #registry: FinalizationRegistry<number>;
  /**
   * Most handles are disposed before this job ends, and then never pay for the registry. These are the ones made in this
   * job, by slot, with null for one that has gone.
   */
  readonly #young: (Handle | null | undefined)[] = [];
  /** The slots that have an entry in `#young`. */
  readonly #youngSlots: number[] = [];
  #watchers: WeakMap<object, (() => void)[]> | undefined;

  constructor(release: (slot: number) => void) {
    this.#registry = new FinalizationRegistry(release);
  }

  add<T extends Handle>(handle: T): T {
    const slot = slotOf(handle);
    this.#scopes.at(-1)?.add(handle);
    if (this.#youngSlots.length === 0) queueMicrotask(() => this.#registerSurvivors());
    if (this.#young[slot] === undefined) this.#youngSlots.push(slot);
    this.#young[slot] = handle;
    return handle;
  }

  #registerSurvivors(): void {
    for (const slot of this.#youngSlots.splice(0)) {
      const survivor = this.#young[slot];
      if (survivor) this.#registry.register(survivor, slot, survivor);
      this.#young[slot] = undefined;
    }
  }

  remove(handle: Handle): void {
    const slot = slotOf(handle);
    if (this.#young[slot] === handle) this.#young[slot] = null;
    else this.#registry.unregister(handle);
    this.keep(handle);
    for (const callback of this.#watchers?.get(handle) ?? []) callback();
  }

  watch(handle: object, callback: () => void): void {
    this.#watchers ??= new WeakMap();
    this.#watchers.set(handle, [...(this.#watchers.get(handle) ?? []), callback]);
  }

  keep(handle: Handle): void {
    for (const scope of this.#scopes) scope.delete(handle);
  }

  /** As a scope, but when `body` returns, the handles that it made are given to the caller and not disposed. */
  collect<T>(body: () => T): [T, Set<Handle>] {
    const made = new Set<Handle>();
    this.#scopes.push(made);
    try {
      return [body(), made];
    } catch (error) {
      for (const handle of made) handle.dispose();
      throw error;
    } finally {
      this.#scopes.pop();
    }
  }

  /** `finish` runs once the scope's other handles have gone. If it throws, those that `body` returned go too. */
  scope<T>(body: () => T, finish?: () => void): T {
    const [made, returned]: [Set<Handle>, Handle[]] = [new Set(), []];
    const end = (): void => {
      this.#scopes.pop();
      try {
        for (const handle of made) handle.dispose();
      } finally {
        finish?.();
      }
    };
    let result: T;
    this.#scopes.push(made);
    try {
      result = runBody(body);
      for (const handle of handlesIn(result)) if (made.delete(handle)) returned.push(handle);
    } catch (error) {
      try {
        end();
      } catch {
        // The body's own error comes first. A failure of the work shows when a kept handle is read.
      }
      throw error;
    }
    try {
      end();
    } catch (error) {
      for (const handle of returned) handle.dispose();
      throw error;
    }
    for (const handle of returned) this.#scopes.at(-1)?.add(handle);
    return result;
  }
}

import { useState } from "preact/hooks";

const stores = new WeakMap<object, Map<string, unknown>>();

/** State that outlasts its view. It is found again by `name` for as long as `owner` lives. */
export function useKept<T>(owner: object, name: string, first: T | (() => T)): [T, (next: T) => void] {
  const store = stores.get(owner) ?? new Map<string, unknown>();
  stores.set(owner, store);
  if (!store.has(name)) store.set(name, first instanceof Function ? first() : first);
  const [, redraw] = useState({});
  const set = (next: T): void => {
    store.set(name, next);
    redraw({});
  };
  return [store.get(name) as T, set];
}

// The names of a store and what each stands for. No operation costs more as the store grows.

/** A map that can list the names under a prefix, and take back its latest changes. */
export class Journal<Value> {
  readonly #values = new Map<string, Value>();
  /** For "" and for each prefix that ends in a dot, the names that start with it. */
  readonly #under = new Map<string, Set<string>>();
  /** Each name that has been set since this list was last emptied, with its value before and after. */
  readonly changes: [name: string, before: Value | undefined, after: Value][] = [];

  get(name: string): Value | undefined {
    return this.#values.get(name);
  }

  /** In the order in which they were added. */
  names(prefix = ""): string[] {
    const names = this.#under.get(prefix.slice(0, prefix.lastIndexOf(".") + 1)) ?? [];
    return [...names].filter((name) => name.startsWith(prefix));
  }

  set(name: string, value: Value): void {
    this.changes.push([name, this.#values.get(name), value]);
    this.#put(name, value);
  }

  /** Puts back the values that there were after the first `count` changes. The list of changes stays as it is. */
  undo(count: number): void {
    for (const [name, before] of this.changes.slice(count).reverse()) this.#put(name, before);
  }

  #put(name: string, value: Value | undefined): void {
    if (value === undefined) this.#values.delete(name);
    else this.#values.set(name, value);
    for (const { index } of `.${name}`.matchAll(/\./g)) {
      const prefix = name.slice(0, index);
      const names = this.#under.get(prefix) ?? new Set();
      this.#under.set(prefix, names);
      if (value === undefined) names.delete(name);
      else names.add(name);
    }
  }
}

/** The keys that `for...in` gives, and those of a class's getters, which it passes over. */
export function keysOf(object: object): string[] {
  const keys: string[] = [];
  for (const key in object) keys.push(key);
  // The last prototype is `Object.prototype`, of this realm or another.
  let prototype: object | null = Object.getPrototypeOf(object);
  for (; prototype && Object.getPrototypeOf(prototype); prototype = Object.getPrototypeOf(prototype)) {
    for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (get && !keys.includes(key)) keys.push(key);
    }
  }
  return keys;
}

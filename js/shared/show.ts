// How errors speak of what a caller passed.

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A short form of any value, for a message. */
export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 200 ? `${value.slice(0, 200)}…` : value);
  if (typeof value === "function") return "a function";
  try {
    if (!Array.isArray(value)) return isRecord(value) ? "an object" : String(value);
    const items = value.slice(0, 9).map((item) => (Array.isArray(item) ? "[…]" : show(item)));
    return `[${items.join(", ")}${value.length > 9 ? ", …" : ""}]`;
  } catch {
    return "an object that cannot be read";
  }
}

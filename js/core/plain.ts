// Reads a whole array of plain numbers at once. Rust would have to call JavaScript for each number.

/**
 * The `count` numbers in lists that are nested `rank` deep. Undefined if a row is ragged, or anything else is among them:
 * Rust then reads them one by one, and says what is wrong.
 */
export function flatten(outermost: unknown, rank: number, count: number): Uint8Array | undefined {
  const [numbers, lengths] = [new Float64Array(count), [] as number[]];
  let at = 0;
  function copy(list: unknown, depth: number): boolean {
    if (!Array.isArray(list)) return false;
    const { length } = list;
    lengths[depth] ??= length;
    if (length !== lengths[depth]) return false;
    for (let i = 0; i < length; i++) {
      const item: unknown = list[i];
      if (depth === rank && typeof item === "number") numbers[at++] = item;
      else if (depth === rank || !copy(item, depth + 1)) return false;
    }
    return true;
  }
  return copy(outermost, 1) && at === count ? new Uint8Array(numbers.buffer) : undefined;
}

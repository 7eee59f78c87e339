const whole = new Intl.NumberFormat("en-US");
const short = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const precise = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** "1 edge", "5,429 edges". */
export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${whole.format(n)} ${n === 1 ? noun : plural}`;
}

/** Two decimals, or three significant digits below 1. */
export function number(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return value.toExponential(2);
  return (size < 1 ? precise : short).format(value);
}

export function milliseconds(ms: number): string {
  return `${number(Number(ms.toPrecision(3)))} ms`;
}

export function bytes(size: number): string {
  const [unit, name] = size < 1e6 ? [1e3, "kB"] : [1e6, "MB"];
  return `${number(Number((size / unit).toPrecision(3)))} ${name}`;
}

export function shapeText(shape: readonly number[]): string {
  return `[${shape.join(", ")}]`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** Cuts text to `limit` characters, ellipsis included. */
export function clip(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}

/** A value from a file, as a message cites it. */
export function quote(text: string): string {
  return `“${clip(text, 40)}”`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

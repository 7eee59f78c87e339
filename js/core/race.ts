// Whether a top-level call would finish sooner on the GPU, counting its upload and its read-back.
//
// Devices differ too much for fixed numbers, so the rates are measured on the user's own, once, by small probes.
import type { Tensor } from "./handles.js";
import type { Owner } from "./owner.js";

export type Cost = NonNullable<ReturnType<Owner["cost"]>>;

/** Milliseconds: for a round trip, for each byte moved, and for each unit of work on each back end. */
export interface Rates {
  latency: number;
  perByte: number;
  wasm: number;
  gpu: number;
}

/** Whether it is worth measuring: wasm would take several milliseconds, and does more than the moving of the bytes. */
export const isCandidate = ({ isDense, work, bytes }: Cost): boolean =>
  (isDense ? work / 4 : work) > Math.max(2 ** 24, bytes);

/** The GPU must win clearly, as its estimate leaves out sorting, and its results are not PyTorch's to the bit. */
export const gpuWins = ({ work, bytes }: Cost, { latency, perByte, wasm, gpu }: Rates): boolean =>
  1.25 * (latency + bytes * perByte + work * gpu) < work * wasm;

/** The best of three, the first of which compiles. */
async function time(run: () => unknown): Promise<number> {
  let best = Infinity;
  for (let round = 0; round < 3; round++) {
    const start = performance.now();
    await run();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

async function roundTrip(owner: Owner, values: Float32Array): Promise<void> {
  const tensor = owner.call("tensor", values.slice()) as Tensor;
  await tensor.read().finally(() => tensor.dispose());
}

/** Milliseconds for each unit of work on resident inputs, less `latency`. */
async function workRate(owner: Owner, isDense: boolean, latency: number): Promise<number> {
  const [rows, width, degree] = [8192, 64, 16];
  const ones = (count: number): unknown => ({ data: new Float32Array(count * width).fill(1), shape: [count, width] });
  const ends = (step: number): Int32Array =>
    new Int32Array(rows * degree).map((_, edge) => Math.imul(edge, step) >>> 19);
  const x = owner.call("tensor", ones(rows)) as Tensor;
  const other = (
    isDense
      ? owner.call("tensor", ones(width))
      : owner.call("graph", { src: ends(0x9e3779b1), dst: ends(0x85ebca6b), numNodes: rows })
  ) as Tensor;
  try {
    const elapsed = await time(() => {
      ((isDense ? owner.call("linear", x, other) : owner.call("aggregate", other, x)) as Tensor).dispose();
      return owner.sync();
    });
    return Math.max(elapsed - latency, 0) / (rows * width * (isDense ? width : degree));
  } finally {
    x.dispose();
    other.dispose();
  }
}

export async function measure(wasm: Owner, gpu: Owner, isDense: boolean): Promise<Rates> {
  const large = new Float32Array(2 ** 20);
  const latency = await time(() => roundTrip(gpu, new Float32Array(1)));
  // wasm copies its inputs and its result too, so only the difference counts.
  const extra = (await time(() => roundTrip(gpu, large))) - latency - (await time(() => roundTrip(wasm, large)));
  return {
    latency,
    perByte: Math.max(extra, 0) / (2 * large.byteLength),
    wasm: await workRate(wasm, isDense, 0),
    gpu: await workRate(gpu, isDense, latency),
  };
}

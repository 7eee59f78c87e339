import { median } from "d3-array";

/** Browsers blur their clocks, so a sample repeats the call until it lasts this long. */
const SAMPLE_MS = 30;
const SAMPLES = 5;

/**
 * The median time of one repeat. The samples that find the number of repeats also warm the code up.
 * After `patienceMs`, one sample is enough.
 */
export async function time(repeat: (times: number) => unknown, patienceMs = Number.POSITIVE_INFINITY): Promise<number> {
  const sample = async (times: number): Promise<number> => {
    const start = performance.now();
    await repeat(times);
    return performance.now() - start;
  };
  const deadline = performance.now() + patienceMs;
  let times = 1;
  while ((await sample(times)) < SAMPLE_MS) times *= 2;
  const samples: number[] = [];
  do samples.push((await sample(times)) / times);
  while (samples.length < SAMPLES && performance.now() < deadline);
  return median(samples) as number;
}

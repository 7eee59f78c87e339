// The time of a small op and its read, in a page. firefox.mjs runs it.
import { createEngine } from "../../dist/index.js";

/** The median of 51, in ms. */
export default async function smallRead() {
  const engine = await createEngine({ backend: "webgpu" });
  const [x, times] = [engine.tensor([1, 2, 3]), []];
  for (let round = 0; round < 51; round++) {
    const start = performance.now();
    const sum = engine.elementwise(x, x, { op: "add" });
    await sum.read();
    times.push(performance.now() - start);
    sum.dispose();
  }
  return times.sort((a, b) => a - b)[25];
}

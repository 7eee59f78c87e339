// Products and searches that are large enough for a GPU to be given them in several dispatches.
import { filled, holds, onSpareEngine } from "../expect.mjs";

const on = ["webgpu"];

/** Points on a line, where each is nearest to the one that it is paired with. */
const pairs = (count, width) => ({
  data: filled(Float32Array, count * width, (i) => (i % width ? 0 : 3 * ((i / width) >> 1) + ((i / width) & 1))),
  shape: [count, width],
});

export default {
  "the pieces of a product cover it": onSpareEngine(async (engine) => {
    const [rows, depth, columns] = [2500, 2048, 2000];
    const x = engine.broadcastTo(engine.arange(rows).add(1).cast("float32").reshape([rows, 1]), [rows, depth]);
    await holds(x.matmul(engine.full([depth, columns], 1)), (i) => (Math.floor(i / columns) + 1) * depth);
  }, on),

  "the pieces of a search cover it": onSpareEngine(async (engine) => {
    await holds(engine.nearest(pairs(1_500_000, 1), { k: 1 }).index, (i) => i ^ 1);
    // A search is charged for all the points, though each of these clouds has two.
    const batch = filled(Int32Array, 200_000, (i) => i >> 1);
    await holds(engine.nearest(pairs(200_000, 4), { k: 1, batch }).index, (i) => i ^ 1);
  }, on),
};

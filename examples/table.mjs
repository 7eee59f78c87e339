// A group-by on two key columns, with each group's count, median and top 3.
import { createEngine } from "strew";

/** `columns` are int32 [n], and `values` is float32 [n]. The result has a row for each distinct pair, in order. */
export async function summarise(engine, columns, values) {
  const pairs = engine.concat(
    columns.map((column) => column.reshape([-1, 1])),
    { axis: 1 },
  );
  const { count, values: keys, inverse, counts } = engine.unique(pairs);
  // Reading the count lets the results have no padding. `size: n` would need no read.
  const size = await count.item();
  return {
    keys: keys.slice({ end: size }),
    counts: counts.slice({ end: size }),
    medians: engine.scatterQuantile(values, inverse, { size, q: 0.5 }),
    top: engine.scatterTopK(values, inverse, { size, k: 3, fill: NaN }).values,
  };
}

const engine = await createEngine();
const year = engine.index([2025, 2024, 2025, 2025, 2024, 2025, 2025]);
const shop = engine.index([7, 7, 3, 7, 7, 7, 7]);
const sales = engine.tensor([10, 4, 6, 30, 8, 20, 50]);

for (const [name, column] of Object.entries(await summarise(engine, [year, shop], sales))) {
  console.log(name, (await column.read()).data.join(" "));
}
// → keys 2024 7 2025 3 2025 7
// → counts 2 1 4
// → medians 6 6 25
// → top 8 4 NaN 6 NaN NaN 50 30 20
engine.dispose();

import type { Engine, Input, Tensor } from "../../core/index.js";
import { checkEngine, checkShape, failing, floats } from "../check.js";
import { AGGR, type Aggr, ARRAY, COUNT, readOptions } from "../options.js";
import { batchOf } from "../parts/rows.js";

export interface PoolOptions {
  reduce: Aggr;
  /** Which graph each node is in. Without it there is one graph. */
  batch?: Input;
  /** The number of graphs, which a host `batch` implies. */
  size?: number;
}

/** One row for each graph of a batch: PyG's global_add_pool, global_mean_pool and global_max_pool. */
export function globalPool(engine: Engine, x: Input, options: PoolOptions): Tensor<"float32"> {
  const m = { engine, fail: failing("globalPool") };
  checkEngine(m.fail, engine);
  const given = readOptions(m.fail, options, {
    reduce: AGGR,
    batch: ARRAY,
    size: COUNT,
  });
  const { reduce = m.fail("BAD_ARGUMENT", "the option reduce is required") } = given;
  return engine.scope(() => {
    const rows = floats(m, "x", x);
    if (rows.shape.length !== 1) checkShape(m.fail, "x", rows.shape, ["nodes", "features"]);
    const [batch, size] = batchOf(m, rows.shape[0] as number, given.batch, given.size);
    return batch
      ? engine.scatter(rows, batch, { size, reduce })
      : engine.reduce(rows, { axis: 0, keepDims: true, reduce, fill: 0 });
  });
}

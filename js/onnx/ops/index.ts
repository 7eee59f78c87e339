// Every op that strew runs, by its name in ONNX.
import { DENSE } from "./dense.js";
import { INDEXING } from "./indexing.js";
import { MAKERS } from "./makers.js";
import type { Op } from "./op.js";
import { POINTWISE } from "./pointwise.js";
import { RECURRENT } from "./recurrent.js";
import { REDUCTIONS } from "./reductions.js";
import { SHAPES } from "./shapes.js";

export const OPS: Record<string, Op> = {
  ...MAKERS,
  ...SHAPES,
  ...POINTWISE,
  ...INDEXING,
  ...REDUCTIONS,
  ...DENSE,
  ...RECURRENT,
};

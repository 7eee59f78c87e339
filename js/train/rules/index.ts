// The table of gradients. The type checker refuses an op that has no row.
import type { Ops } from "../../core/index.js";
import type { Rule } from "../rule.js";
import * as dense from "./dense.js";
import * as edges from "./edges.js";
import * as grouped from "./grouped.js";
import * as messages from "./messages.js";
import * as moves from "./moves.js";
import * as order from "./order.js";
import * as pointwise from "./pointwise.js";

/** null is for an op whose results are all integers, or that has no gradient. */
export const RULES: Record<keyof Ops | "reshape", Rule | null> = {
  gather: moves.gather,
  gatherElements: moves.gatherElements,
  gatherND: moves.gatherND,
  segmentExpand: moves.segmentExpand,
  concat: moves.concat,
  slice: moves.slice,
  transpose: moves.transpose,
  broadcastTo: moves.broadcastTo,
  reshape: moves.unchanged,
  cast: moves.unchanged,

  scatter: grouped.scatter,
  scatterArg: grouped.scatter,
  scatterElements: grouped.scatterElements,
  scatterND: grouped.scatterND,
  segmentReduce: grouped.segmentReduce,
  segmentArg: grouped.segmentReduce,
  reduce: grouped.reduce,
  reduceArg: grouped.reduce,
  scatterSoftmax: grouped.scatterSoftmax,
  segmentSoftmax: grouped.segmentSoftmax,
  softmax: grouped.softmax,

  sort: order.sort,
  topK: order.sort,
  scatterTopK: order.scatterTopK,
  scatterQuantile: order.scatterQuantile,
  scan: order.scan,
  nearest: order.nearest,
  unique: null,
  nonzero: null,
  bincount: null,
  groupBy: null,

  aggregate: messages.aggregate,
  aggregateArg: messages.aggregate,
  aggregateHetero: messages.aggregateHetero,
  aggregateHeteroArg: messages.aggregateHetero,
  attend: edges.attend,
  edgeApply: edges.edgeApply,
  edgeSoftmax: edges.edgeSoftmax,
  edgeNormalize: edges.edgeNormalize,
  argBackward: null,
  heteroNodeBackward: null,
  heteroEdgeBackward: null,

  linear: dense.linear,
  matmul: dense.matmul,
  layerNorm: dense.layerNorm,
  activate: pointwise.activate,
  unary: pointwise.unary,
  elementwise: pointwise.elementwise,
  where: pointwise.where,
};

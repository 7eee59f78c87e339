// The options and results of the ops that sort, count, scan and find neighbours.
import type { SideName } from "../generated/names.js";
import type { Input } from "./data.js";
import type { AxisOptions, BoundsOptions, FillOptions, NanOptions, TotalOptions } from "./options.js";

/**
 * A result whose length depends on the data. An engine waits for nothing, so its arrays have the greatest possible
 * length and `count` (int32, 0-d) says how many rows are real. The top-level functions cut the padding off; they keep
 * `count`, and `inverse` whole.
 */
export interface Counted<Count> {
  count: Count;
}

export interface GroupsOptions {
  /** How many groups there are. For a host index it defaults to the largest index + 1. A Tensor index needs it. */
  size?: number;
}

export interface GroupByOptions<By = Input> extends GroupsOptions {
  /** A value for each element, by which each group is sorted. Without it a group is in input order. */
  by?: By;
  /** Needs `by`. */
  descending?: boolean;
}

export interface TopKOptions {
  k: number;
  /** Default true. */
  largest?: boolean;
}

export interface QuantileOptions extends GroupsOptions, BoundsOptions, FillOptions, NanOptions {
  /** From 0 to 1; 0.5 is the median. */
  q: number;
}

export interface ScanOptions<Offsets = Input> extends AxisOptions, TotalOptions {
  /** Default "sum". NaN wins a min or max. */
  reduce?: "sum" | "min" | "max";
  /** The scan starts again at each of these, which are as in `segmentReduce`. */
  offsets?: Offsets;
  /** For a sum: leaves each element out of its own result. */
  exclusive?: boolean;
}

export interface NearestOptions<Values = Input> {
  /** At most 128. */
  k: number;
  /** Only points that are closer than this are found. */
  radius?: number;
  /** [queries, d]. Without them each point is a query. */
  queries?: Values;
  /** [n]: the number of each point's cloud, which never falls. A query finds only points of its own cloud. */
  batch?: Values;
  /** The same for `queries`. With them, give both batches or neither. */
  queryBatch?: Values;
  /** Without `queries`: whether a point is its own neighbour. Default false. */
  includeSelf?: boolean;
}

export interface FarthestOptions<Batch = Input> {
  /** How many points to take from each cloud. */
  count: number;
  /** [n]: the number of each point's cloud, which never falls. */
  batch?: Batch;
  /** How many clouds there are. A host `batch` implies it, and a Tensor needs it. */
  size?: number;
}

export interface SearchSortedOptions {
  /** Whether a value goes before the keys that equal it ("left", the default) or after them. */
  side?: SideName;
}

export interface HistogramOptions {
  bins: number;
  /** Each bin has its lower edge, and the last also its upper one. */
  range: readonly [number, number];
}

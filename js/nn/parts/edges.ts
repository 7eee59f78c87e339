// Per-edge inputs, and the normalised weights of GCN and its kin.
import type { Engine, Graph, Input } from "../../core/index.js";
import { type Checker, checkShape, type Floats, floats } from "../check.js";
import type { Module } from "../module.js";

/** For each edge, its source's row, or 0 for padding. */
export const atSource = (engine: Engine, graph: Graph, rows: Floats): Floats =>
  engine.gather(rows, graph.edges().src, { bounds: "skip" });

/** For each edge, its destination's row, or 0 for padding. */
export const atTarget = (engine: Engine, graph: Graph, rows: Floats): Floats =>
  engine.gather(rows, graph.edges().dst, { bounds: "skip" });

export const edgeWeights = (m: Checker, graph: Graph, weights: Input | undefined): Floats | undefined =>
  weights == null ? undefined : floats(m, "edgeWeight", weights, [graph.numEdges]);

/** A graph and its weights, which are divided by the roots of their ends' degrees. With `loopWeight`, loops are added. */
export function normalized(
  m: Checker,
  graph: Graph,
  weights: Floats | undefined,
  loopWeight?: number,
): [Graph, Floats] {
  const { graph: used = graph, edgeMap = undefined } = loopWeight ? graph.withSelfLoops() : {};
  // As in PyG, a loop that was there keeps its weight, and with no weights every loop has 1.
  const raw = weights && edgeMap ? m.engine.gather(weights, edgeMap, { bounds: "skip", fill: loopWeight }) : weights;
  return [used, m.engine.edgeNormalize(used, raw ?? null, { by: "symmetric" })];
}

/**
 * Edge features as [edges, width], with 0 for padding. Padding may hold NaN, which would spoil the gradient of any
 * weight that it met.
 */
export function edgeFeatures(m: Checker, graph: Graph, edgeAttr: Input | undefined, width?: number): Floats {
  const given = floats(m, "edgeAttr", edgeAttr);
  const rows = given.shape.length === 1 ? given.reshape([...given.shape, 1]) : given;
  checkShape(m.fail, "edgeAttr", rows.shape, [graph.numEdges, width ?? "features"]);
  const isReal = graph.edges().dst.realRows();
  return isReal ? m.engine.where(isReal.reshape([graph.numEdges, 1]), rows, 0) : rows;
}

/** As `edgeFeatures`, for a layer that has them only if it has an `edgeDim`. */
export function optionalFeatures(
  m: Checker,
  graph: Graph,
  edgeAttr: Input | undefined,
  edgeDim?: number,
): Floats | undefined {
  if (edgeDim !== undefined) return edgeFeatures(m, graph, edgeAttr, edgeDim);
  return edgeAttr == null ? undefined : m.fail("BAD_ARGUMENT", "edgeAttr is given, but the layer has no edgeDim");
}

/** The option `edgeDim`, as the entry `lin_edge.weight` shows it. */
export function edgeDimOf(m: Module, given: number | undefined, path = "lin_edge"): number | undefined {
  const has = given !== undefined || m.describe(`${path}.weight`);
  return has ? m.size("edgeDim", given, `${path}.weight`, 1) : undefined;
}

// Lays out the members of groups in tiles of one length, so that a batched product can give each group its own matrix.
import type { Engine, Tensor } from "../../core/index.js";

export interface Tiles {
  /** [tiles]: each tile's group. A tile that is left over has the number of groups. */
  groups: Tensor<"int32">;
  /** [tiles, length]: the edges in each, padded with -1. */
  edges: Tensor<"int32">;
}

/** `index` has each edge's group, or `size` for an edge that is in none. Nothing is read back. */
export function tilesOf(engine: Engine, index: Tensor<"int32">, size: number, length: number): Tiles {
  const { order, offsets } = engine.groupBy(index, { size: size + 1 });
  const [starts, ends] = [offsets.slice({ end: size }), offsets.slice({ start: 1, end: -1 })];
  const counts = ends
    .sub(starts)
    .add(length - 1)
    .floorDiv(length);
  // Each group leaves at most one tile unfilled.
  const edges = index.shape[0] as number;
  const [tiles, tileEnds] = [engine.arange(Math.ceil(edges / length) + Math.min(size, edges + 1)), engine.scan(counts)];
  const groups = engine.searchSorted(tileEnds, tiles, { side: "right" });
  const ofGroups = (values: Tensor<"int32">) => values.gather(groups, { bounds: "skip" }).unsqueeze(1);
  const within = tiles
    .unsqueeze(1)
    .sub(ofGroups(tileEnds.sub(counts)))
    .mul(length)
    .add(engine.arange(length));
  const places = within.add(ofGroups(starts));
  return {
    groups,
    edges: order.gather(engine.where(places.lt(ofGroups(ends)), places, -1), { bounds: "skip", fill: -1 }),
  };
}

import type { Engine, Graph, Input, Tensor } from "../../core/index.js";
import { checkShape, type Floats, indices } from "../check.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Nodes, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { FLAG, SIZE, SUM_OR_MEAN, WIDTHS } from "../options.js";
import { sideOf, sides } from "../parts/nodes.js";
import { repeat } from "../parts/steps.js";
import { tilesOf } from "../parts/tiles.js";
import { glorot, zeros } from "../starts.js";

export interface RgcnOptions {
  inChannels?: number | readonly [number, number];
  outChannels?: number;
  numRelations?: number;
  /** At most one of these two. */
  numBases?: number;
  numBlocks?: number;
  /** Within each relation: "mean" by default. */
  aggr?: "mean" | "sum" | "add";
  rootWeight?: boolean;
  bias?: boolean;
  /** It means nothing here. */
  isSorted?: boolean;
}

/** Relations, or tiles of edges, are taken so many at a time that their arrays have about this many values. */
const VALUES_AT_ONCE = 2 ** 24;
/** Sums for each pair of a node and a relation are made only if there are at most this many pairs for each edge. */
const PAIRS_FOR_EACH_EDGE = 2;

function rgcnConvDesign(m: Module<RgcnOptions>): Design<[x: Nodes, graph: Graph, edgeType: Input]> {
  const options = m.read({
    inChannels: WIDTHS,
    outChannels: SIZE,
    numRelations: SIZE,
    numBases: SIZE,
    numBlocks: SIZE,
    aggr: SUM_OR_MEAN,
    rootWeight: FLAG,
    bias: FLAG,
    isSorted: FLAG,
  });
  const [{ engine }, { inChannels, numBases, numBlocks, aggr: reduce = "mean" }] = [m, options];
  m.refusePyg1("weight", "basis");
  const hasBases = numBases !== undefined || m.describe("comp") !== undefined;
  const hasBlocks = numBlocks !== undefined || m.describe("weight")?.shape.length === 4;
  if (hasBases && hasBlocks) m.fail("BAD_ARGUMENT", "a layer has numBases or numBlocks, not both");
  const blocks = hasBlocks ? m.size("numBlocks", numBlocks, "weight", 1) : 1;
  const inputs = m.size("inChannels", sideOf(inChannels, 0), "weight", -2, blocks);
  const outputs = m.size("outChannels", options.outChannels, "weight", -1, blocks);
  if (inputs % blocks || outputs % blocks) m.fail("BAD_ARGUMENT", "numBlocks must divide inChannels and outChannels");
  const relations = m.size("numRelations", options.numRelations, hasBases ? "comp" : "weight", 0);
  const matrices = hasBases ? m.size("numBases", numBases, "comp", 1) : relations;

  const block = [inputs / blocks, outputs / blocks] as const;
  const stored = m.take("weight", [matrices, ...(hasBlocks ? [blocks] : []), ...block], glorot);
  const comp = hasBases ? m.take("comp", [relations, matrices], glorot) : undefined;
  /** [blocks, relations, rows, columns] */
  const weight = m.fold(() => {
    const all = comp ? comp().matmul(stored().reshape([matrices, inputs * outputs])) : stored();
    return all.reshape([relations, blocks, ...block]).transpose({ axes: [1, 0, 2, 3] });
  });
  const usesOwn = m.flag("rootWeight", options.rootWeight, "root", true);
  const ownInputs = usesOwn ? m.size("inChannels", sideOf(inChannels, 1), "root", 0) : undefined;
  const root = usesOwn ? m.take("root", [ownInputs as number, outputs], glorot) : undefined;
  const bias = m.flag("bias", options.bias, "bias", true) ? m.take("bias", [outputs], zeros) : undefined;

  /** What the `count` relations from number `first` on send. Each pair of a node and a relation is a destination. */
  function received(
    x: Floats,
    graph: Graph,
    types: Tensor<"int32">,
    all: Floats,
    first: number,
    count: number,
  ): Floats {
    const [{ src, dst }, { numSrc, numDst }, place] = [graph.edges(), graph, types.sub(first)];
    const pairs = engine.where(place.ge(0).and(place.lt(count)), dst.mul(count).add(place), -1);
    const split = engine.graph({ src, dst: pairs, numSrc, numDst: numDst * count, bounds: "skip" });
    const sums = engine.aggregate(split, x, { reduce }).reshape([numDst, count, blocks, block[0]]);
    const rows = (hasBlocks ? sums.transpose({ axes: [2, 0, 1, 3] }) : sums).reshape([
      blocks,
      numDst,
      count * block[0],
    ]);
    const own = all.slice({ axis: 1, start: first, end: first + count }).reshape([blocks, count * block[0], block[1]]);
    return rows
      .matmul(own)
      .transpose({ axes: [1, 0, 2] })
      .reshape([numDst, outputs]);
  }

  /** Adds what each edge sends to `start`. The edges of a tile have one relation, so a tile is one product. */
  function sentByEdges(start: Floats, x: Floats, graph: Graph, types: Tensor<"int32">, all: Floats): Floats {
    const [{ src, dst }, { numDst, numEdges }] = [graph.edges(), graph];
    const length = Math.min(Math.ceil((numEdges + 1) / relations / 4), 256);
    const tiles = tilesOf(engine, engine.where(dst.ge(0), types, relations), relations, length);
    const pairs = reduce === "mean" ? engine.unique(engine.stack([dst, types], { axis: 1 })) : undefined;
    const counts = pairs?.counts.gather(pairs.inverse).cast("float32");
    const each = Math.ceil(VALUES_AT_ONCE / (length * (inputs + outputs) + inputs * block[1]));
    return repeat(engine, start, Math.ceil((tiles.edges.shape[0] as number) / each), (total, turn) => {
      const part = { start: turn * each, end: (turn + 1) * each };
      const [edges, matrices] = [tiles.edges.slice(part).reshape([-1]), tiles.groups.slice(part)];
      const ofEdges = <T extends Tensor>(values: T) => engine.gather(values, edges, { bounds: "skip", fill: -1 });
      const rows = x.gather(ofEdges(src), { bounds: "skip" }).reshape([-1, length, blocks, block[0]]);
      const products = rows.transpose({ axes: [2, 0, 1, 3] }).matmul(all.gather(matrices, { axis: 1, bounds: "skip" }));
      const sent = products.transpose({ axes: [1, 2, 0, 3] }).reshape([-1, outputs]);
      const shares = counts ? sent.div(ofEdges(counts).unsqueeze(1)) : sent;
      return total.add(shares.scatter(ofEdges(dst), { size: numDst, bounds: "skip" }));
    });
  }

  return {
    forward(nodes, graph, edgeType) {
      const [x, own] = sides(m, nodes, graph, { inputs, ownInputs, usesOwn, takesPair: true });
      const given = indices(engine, edgeType ?? m.fail("BAD_ARGUMENT", "edgeType is missing"));
      checkShape(m.fail, "edgeType", given.shape, [graph.numEdges]);
      // The gather checks the types of the real edges.
      const types = engine.gather(engine.arange(relations), engine.where(graph.edges().dst.ge(0), given, 0));
      const [all, each] = [weight(), Math.ceil(VALUES_AT_ONCE / (graph.numDst * inputs + 1))];
      const start = root ? own.matmul(root()) : engine.full([graph.numDst, outputs], 0);
      const out =
        graph.numDst * relations > PAIRS_FOR_EACH_EDGE * graph.numEdges
          ? sentByEdges(start, x, graph, types, all)
          : repeat(engine, start, Math.ceil(relations / each), (total, turn) =>
              total.add(received(x, graph, types, all, turn * each, Math.min(each, relations - turn * each))),
            );
      return bias ? out.add(bias()) : out;
    },
  };
}

/** PyG's RGCNConv and FastRGCNConv. `edgeType` has each edge's relation. */
export function rgcnConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: RgcnOptions & LayerOptions,
): Layer<[x: Nodes, graph: Graph, edgeType: Input]> {
  return makeLayer("rgcnConv", rgcnConvDesign, [engine, source, prefix, options]);
}

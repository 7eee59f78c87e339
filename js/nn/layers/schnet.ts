import type { Engine, Graph, Input } from "../../core/index.js";
import { checkShape, type Floats, floats, indices } from "../check.js";
import type { Start } from "../entries.js";
import { type Batch, type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import { countParts, type Module } from "../module.js";
import { NEIGHBOURS, NUMBER, numberThat, SIZE, SUM_OR_MEAN } from "../options.js";
import { type Dense, dense } from "../parts/dense.js";
import { repeat } from "../parts/steps.js";
import { tie } from "../parts/ties.js";
import { glorot, zeros } from "../starts.js";
import { embeddingDesign } from "./embedding.js";
import { globalPool } from "./global-pool.js";

export interface SchNetOptions {
  /** A new model has PyG's 128, 128, 6 and 50 by default. */
  hiddenChannels?: number;
  numFilters?: number;
  numInteractions?: number;
  numGaussians?: number;
  /** The distance within which atoms interact. The entries show it; a new model has 10 by default. */
  cutoff?: number;
  /** The nearest are kept: 32 by default, and at most 128. */
  maxNumNeighbors?: number;
  /** "sum" by default. */
  readout?: "sum" | "add" | "mean";
  /** With both, each atom's energy is multiplied by `std`, and `mean` is added. */
  mean?: number;
  std?: number;
  /** Multiplies each molecule's energy. In PyG it is an attribute of the model. */
  scale?: number;
  dipole?: false;
}

const ELEMENTS = 100;

const glorotDense = (m: Module, path: string, sizes: [number, number], hasBias = true): Dense =>
  dense(m, path, sizes, hasBias, glorot, zeros);

/** A linear map, and then a softplus that is shifted to pass through 0. */
const softened = (lin: Dense, x: Floats): Floats => lin(x).softplus().sub(Math.LN2);

/** One interaction. Each edge's filter is made from its `gaussians`, and fades by its `envelope`. */
function interaction(m: Module, hidden: number, filters: number, width: number) {
  const [first, second] = [glorotDense(m, "mlp.0", [width, filters]), glorotDense(m, "mlp.2", [filters, filters])];
  const [before, after] = [
    glorotDense(m, "conv.lin1", [hidden, filters], false),
    glorotDense(m, "conv.lin2", [filters, hidden]),
  ];
  for (const step of [0, 2]) tie(m, `conv.nn.${step}`, `mlp.${step}`);
  const last = glorotDense(m, "lin", [hidden, hidden]);
  return (h: Floats, graph: Graph, gaussians: Floats, envelope: Floats): Floats => {
    const edge = second(softened(first, gaussians)).mul(envelope);
    return h.add(last(softened(after, m.engine.aggregate(graph, before(h), { edge }))));
  };
}

/** The option `cutoff`. The centres of the Gaussians run evenly from 0 to it. */
function cutoffOf(m: Module, given: number | undefined, width: number): number {
  const { dtype, sample } = m.describe("distance_expansion.offset") ?? {};
  if (!sample)
    return given ?? (m.build.isNew ? 10 : m.fail("BAD_ARGUMENT", "the entries have changed, so give cutoff"));
  // The second centre is one step from 0. A 16-bit float has too few digits to stand in for the option.
  const [stored, fraction] = [Number(sample[1]), { float16: 1024, bfloat16: 128 }[dtype as string]];
  const step = fraction
    ? (1 + (stored % fraction) / fraction) * 2 ** (Math.floor(stored / fraction) - (2 ** 14 / fraction - 1))
    : stored;
  const [shown, guess] = [Number((step * (width - 1)).toPrecision(fraction ? 3 : 6)), given ?? 10];
  // A store widens a 16-bit entry, whose digits then end early.
  const isCoarse = Number.isInteger(step * 2 ** (10 - Math.floor(Math.log2(step))));
  if (Math.abs(guess - shown) < (isCoarse ? 0.01 : 1e-4) * shown) return guess;
  if (fraction && !given) m.fail("BAD_ARGUMENT", `the entries show only that cutoff is near ${shown}, so give it`);
  return m.agree("cutoff", given, shown);
}

function schNetDesign(m: Module<SchNetOptions>): Design<[z: Input, pos: Input, ...Batch]> {
  const options = m.read({
    hiddenChannels: SIZE,
    numFilters: SIZE,
    numInteractions: SIZE,
    numGaussians: SIZE,
    cutoff: ["a positive number", (value) => numberThat(value, (n) => n > 0 && n < 1e38)],
    maxNumNeighbors: NEIGHBOURS,
    readout: SUM_OR_MEAN,
    mean: NUMBER,
    std: NUMBER,
    scale: NUMBER,
    dipole: ["false", (value) => (value === false ? value : undefined)],
  });
  const [{ engine, isNew }, { maxNumNeighbors = 32, readout = "sum", mean, std, scale }] = [m.build, options];
  if ((mean === undefined) !== (std === undefined)) m.fail("BAD_ARGUMENT", "give both mean and std, or neither");
  const size = (
    option: "hiddenChannels" | "numFilters" | "numGaussians",
    usual: number,
    suffix: string,
    axis: number,
  ): number => m.size(option, options[option] ?? (isNew ? usual : undefined), suffix, axis);
  const width = size("numGaussians", 50, "distance_expansion.offset", 0);
  if (width < 2) m.fail("BAD_ARGUMENT", "numGaussians must be at least 2");
  const hidden = size("hiddenChannels", 128, "embedding.weight", 1);
  const filters = size("numFilters", 128, "interactions.0.mlp.0.weight", 0);
  const count = isNew
    ? (options.numInteractions ?? 6)
    : m.agree("numInteractions", options.numInteractions, countParts(m, "interactions"));
  const cutoff = cutoffOf(m, options.cutoff, width);
  const step = cutoff / (width - 1);

  const embed = embeddingDesign(
    m.at("embedding", { numEmbeddings: isNew ? ELEMENTS : undefined, embeddingDim: hidden, paddingIdx: 0 }),
  );
  const evenly: Start = Object.assign(() => engine.arange(width).cast("float32").mul(step), { sample: [0, step] });
  const centres = m.take("distance_expansion.offset", [width], evenly, true);
  const interactions = Array.from({ length: count }, (_, i) =>
    interaction(m.at(`interactions.${i}`), hidden, filters, width),
  );
  const [lin1, lin2] = [glorotDense(m, "lin1", [hidden, hidden >> 1]), glorotDense(m, "lin2", [hidden >> 1, 1])];
  const atomref = m.describe("atomref.weight") && embeddingDesign(m.at("atomref", { embeddingDim: 1 }));
  for (const suffix of ["initial_atomref", "atomic_mass"]) {
    const entry = m.describe(suffix);
    if (entry) m.take(suffix, [...entry.shape], zeros, true);
  }

  return {
    forward(z, positions, batch, graphs) {
      const pos = floats(m, "pos", positions, ["atoms", "dimensions"]);
      const atoms = pos.shape[0] as number;
      checkShape(m.fail, "z", indices(engine, z).shape, [atoms]);
      const k = Math.max(1, Math.min(maxNumNeighbors, atoms - 1));
      const { index: neighbors, distance } = engine.nearest(pos, { k, radius: cutoff, batch });
      const graph = engine.graph({ neighbors, numNodes: atoms });
      const lengths = engine.where(neighbors.ge(0), distance, 0).reshape([graph.numEdges, 1]);
      const gaps = lengths.sub(centres());
      const gaussians = gaps
        .mul(gaps)
        .mul(-0.5 / step ** 2)
        .exp();
      const envelope = lengths
        .mul(Math.PI / cutoff)
        .cos()
        .add(1)
        .mul(0.5);
      const h = repeat(
        engine,
        embed.forward(z),
        count,
        (h, i) => interactions[i]?.(h, graph, gaussians, envelope) as Floats,
      );
      const energies = lin2(softened(lin1, h))
        .mul(std ?? 1)
        .add(mean ?? 0);
      const totals = globalPool(engine, atomref ? energies.add(atomref.forward(z)) : energies, {
        reduce: readout,
        batch,
        size: graphs,
      });
      return scale === undefined ? totals : totals.mul(scale);
    },
  };
}

/** PyG's SchNet: one energy [graphs, 1] for each molecule, from atomic numbers and positions. Its gradient gives the forces. */
export function schNet(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: SchNetOptions & LayerOptions,
): Layer<[z: Input, pos: Input, ...Batch]> {
  return makeLayer("schNet", schNetDesign, [engine, source, prefix, options]);
}

import type { Engine, Graph, Input, Tensor } from "../../core/index.js";
import { DISPOSE } from "../../shared/dispose.js";
import type { Usable } from "../../shared/platform.js";
import { isRecord, show } from "../../shared/show.js";
import {
  checkNoMore,
  checkShape,
  type Floats,
  failing,
  floats,
  hasMethod,
  list,
  reading,
  unexpected,
} from "../check.js";
import { type Layer, type LayerOptions, type Nodes, openSource, type Source } from "../layer.js";
import { checkAllUsed } from "../module.js";
import { AGGR, type Aggr, FLAG, listOf, readOptions } from "../options.js";

type Triple = [srcType: string, name: string, dstType: string];
type Conv = Layer<[Nodes, Graph]>;

export interface HeteroOptions {
  relations: readonly Readonly<Triple>[];
  /** Builds a relation's layer at the prefix that it is given. The HeteroConv owns it. */
  conv: (prefix: string, relation: Triple) => Conv;
  /** Over the relations that reach a type: "sum" by default. */
  aggr?: Aggr;
}

export interface HeteroLayer extends Usable {
  /** `graphs` has one for each relation. The result has only the destination types. */
  forward(nodes: Record<string, Input>, graphs: readonly Graph[]): Record<string, Tensor<"float32">>;
  dispose(): void;
}

/** Where a relation's entries may be: in HeteroConv, in HeteroConv before PyG 2.4, and in a `to_hetero` model. */
const spellings = (relation: Triple): string[] => [
  `convs.<${relation.join("___").replaceAll(".", "#")}>`,
  `convs.${relation.join("__").replaceAll(".", "#")}`,
  relation.join("__").replace(/[- :]/g, "_"),
];

function tripleOf(value: unknown): Triple | undefined {
  const names = listOf(value, (name) => (typeof name === "string" ? name : undefined));
  return names?.length === 3 ? (names as Triple) : undefined;
}

/**
 * PyG's HeteroConv, and one layer of a `to_hetero` model. A relation's layer gets a pair if its graph is bipartite.
 * A new one has HeteroConv's keys. `fresh` holds for every layer that `conv` builds.
 */
export function heteroConv(
  engine: Engine,
  source: Source,
  prefix: string,
  options: HeteroOptions & LayerOptions,
): HeteroLayer {
  const fail = failing("heteroConv");
  const [{ entries, live, start, unused }] = reading(fail, () => openSource(fail, engine, source, prefix));
  const {
    relations,
    conv,
    aggr = "sum",
    fresh = false,
  } = readOptions(fail, options, {
    relations: ["a list of [srcType, name, dstType]", (value) => listOf(value, tripleOf)],
    conv: ["a function", (value) => (typeof value === "function" ? (value as HeteroOptions["conv"]) : undefined)],
    aggr: AGGR,
    fresh: FLAG,
  });
  if (!relations || !conv) return fail("BAD_ARGUMENT", "the options relations and conv are required");

  const names = entries.names();
  const paths = relations.map((relation) => {
    const path = spellings(relation).find((path) => names.some((name) => name.startsWith(`${start}${path}.`)));
    for (const name of unused) if (path && name.startsWith(`${start}${path}.`)) unused.delete(name);
    return start + (path ?? spellings(relation)[0]);
  });
  if (new Set(paths).size < paths.length) fail("BAD_ARGUMENT", "relations has one of them twice");
  // What comes before a relation's own part of a name is a prefix that fits.
  const others = relations.flatMap(spellings).flatMap((path) =>
    names.flatMap((name) => {
      const at = `.${name}`.indexOf(`.${path}.`);
      return at < 0 || paths.some((own) => name.startsWith(`${own}.`)) ? [] : [name.slice(0, Math.max(at - 1, 0))];
    }),
  );
  const hint = others.length > 0 ? `. These prefixes would fit: ${list([...new Set(others)])}` : "";
  checkAllUsed({ fail: (code, message) => fail(code, message + hint), unused });

  let layers: Conv[] | undefined = [];
  function dispose(): void {
    for (const layer of layers ?? []) layer.dispose();
    layers = undefined;
  }
  function build(): void {
    for (const [i, relation] of (relations as Triple[]).entries()) {
      const layer = conv?.(paths[i] as string, [...relation]);
      if (!hasMethod(layer, "forward") || !hasMethod(layer, "dispose"))
        fail("BAD_ARGUMENT", `conv returned ${show(layer)}, expected a layer`);
      layers?.push(layer as Conv);
    }
  }
  try {
    live ? live.building(fresh, build) : build();
  } catch (error) {
    dispose();
    const isWrongPrefix = hint && !fresh && !names.some((name) => name.startsWith(start));
    const more = live && !fresh && !live.mayCreate() ? ". For a new layer with random weights, give fresh: true" : "";
    throw isWrongPrefix ? fail("BAD_ARGUMENT", `no entry has the prefix ${show(prefix)}${hint}${more}`) : error;
  }

  function forward(nodes: Record<string, Input>, graphs: readonly Graph[]): Record<string, Floats> {
    const convs = layers ?? fail("DISPOSED", "the layer has been disposed");
    if (!isRecord(nodes)) unexpected(fail, "nodes", nodes, "the features of each type");
    if (!Array.isArray(graphs) || graphs.length !== convs.length)
      unexpected(fail, "graphs", graphs, `a list of ${convs.length} graphs`);
    const [features, results] = [new Map<string, Floats>(), new Map<string, Floats[]>()];
    function of(type: string): Floats {
      const given = reading(fail, () => (Object.hasOwn(nodes, type) ? nodes[type] : undefined));
      return (
        features.get(type) ?? (features.set(type, floats({ engine, fail }, `nodes.${type}`, given)).get(type) as Floats)
      );
    }
    for (const [i, [srcType, , dstType]] of (relations as Triple[]).entries()) {
      const graph = graphs[i] as Graph;
      if (srcType !== dstType && graph?.isBipartite === false) {
        fail("BAD_ARGUMENT", `graphs[${i}] joins two types, so it must be made with numSrc and numDst`);
      }
      const out = (convs[i] as Conv).forward(graph?.isBipartite ? [of(srcType), of(dstType)] : of(srcType), graph);
      const others = results.get(dstType) ?? [];
      if (others[0]) checkShape(fail, `the result of relation ${i}`, out.shape, others[0].shape);
      results.set(dstType, [...others, out]);
    }
    const combine = (all: Floats[]): Floats =>
      engine.scope(() =>
        engine.reduce(engine.concat(all.map((out) => out.reshape([1, ...out.shape]))), { axis: 0, reduce: aggr }),
      );
    return Object.fromEntries([...results].map(([type, all]) => [type, all[1] ? combine(all) : (all[0] as Floats)]));
  }
  function checked(...args: Parameters<typeof forward>): Record<string, Floats> {
    checkNoMore(fail, "forward", args, 2);
    return engine.scope(() => forward(...args));
  }
  return { forward: checked, dispose, [DISPOSE]: dispose } as unknown as HeteroLayer;
}

import type { Engine, Input, Tensor } from "../../core/index.js";
import { type Floats, indices } from "../check.js";
import type { Start } from "../entries.js";
import { type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import type { Module } from "../module.js";
import { SIZE, wholeFrom } from "../options.js";

export interface EmbeddingOptions {
  numEmbeddings?: number;
  embeddingDim?: number;
  /** A row that starts at 0 and is not trained. */
  paddingIdx?: number;
}

export function embeddingDesign(m: Module<EmbeddingOptions>): Design<[index: Input]> {
  const { engine } = m;
  const options = m.read({
    numEmbeddings: SIZE,
    embeddingDim: SIZE,
    paddingIdx: ["a whole number", (value) => wholeFrom(value, -(2 ** 31))],
  });
  const { numEmbeddings, embeddingDim, paddingIdx } = options;
  const rows = m.size("numEmbeddings", numEmbeddings, "weight", 0);
  const outputs = m.size("embeddingDim", embeddingDim, "weight", 1);
  if (paddingIdx !== undefined && (paddingIdx >= rows || paddingIdx < -rows))
    m.fail("BAD_ARGUMENT", `paddingIdx is ${paddingIdx}, but there are ${rows} rows`);

  /** Rows of the table, with `padding` in place of each that `index` names as padding. */
  function withPadding(index: Tensor, found: Floats, padding: Floats | number): Floats {
    if (paddingIdx === undefined) return found;
    const isPadding = index.cast("int32").eq((paddingIdx + rows) % rows);
    return engine.where(isPadding.unsqueeze(-1), padding, found);
  }
  const start: Start = (_, shape, seed) =>
    withPadding(engine.arange(rows), engine.random(shape, { seed, distribution: "normal" }), 0);
  const weight = m.take("weight", [rows, outputs], start);
  function forward(index: Input): Floats {
    const found = engine.gather(weight(), index);
    // Padding comes from a handle that no gradient reaches.
    return m.build.live && paddingIdx !== undefined
      ? withPadding(indices(engine, index), found, found.detach())
      : found;
  }
  return { outputs, forward };
}

/** torch's Embedding: a row for each entry of an index of any shape. */
export function embedding(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: EmbeddingOptions & LayerOptions,
): Layer<[index: Input]> {
  return makeLayer("embedding", embeddingDesign, [engine, source, prefix, options]);
}

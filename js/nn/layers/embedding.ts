import type { Engine, Input } from "../../core/index.js";
import type { Floats } from "../check.js";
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

  const withPadding = (table: Floats, padding: () => Floats | number): Floats =>
    paddingIdx === undefined
      ? table
      : engine.where(
          engine
            .arange(rows)
            .eq((paddingIdx + rows) % rows)
            .reshape([rows, 1]),
          padding(),
          table,
        );
  const start: Start = (_, shape, seed) => withPadding(engine.random(shape, { seed, distribution: "normal" }), () => 0);
  const weight = m.take("weight", [rows, outputs], start);
  // The padding row comes from a handle that no gradient reaches.
  const table = (): Floats => withPadding(weight(), () => weight().detach());
  return { outputs, forward: (index) => engine.gather(m.build.live ? table() : weight(), index) };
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

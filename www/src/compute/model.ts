// The trained networks, on the karate club with some of its edges cut.
import type { Engine } from "strew";
import { gatConv, gcnConv, type Layer, readSafetensors, type Weights } from "strew/nn";
import gatUrl from "../../model/gat.safetensors?url";
import gcnUrl from "../../model/gcn.safetensors?url";
import known from "../../model/labelled.json";
import { fetchBytes } from "../fetch";
import { arcsOf } from "../graph/arcs";
import type { Edges } from "../graph/types";
import { classify, knownSides } from "./recipes";
import { read } from "./tensors";

const MODELS = {
  gcn: { url: gcnUrl, layer: (engine: Engine, weights: Weights, name: string) => gcnConv(engine, weights, name) },
  gat: {
    url: gatUrl,
    layer: (engine: Engine, weights: Weights, name: string) => gatConv(engine, weights, name, { concat: false }),
  },
};

export type ModelName = keyof typeof MODELS;

export interface Prediction {
  /** Two numbers for each member, after each layer. */
  embeddings: Float32Array[];
  /** Each member's probability for each side. */
  chances: Float32Array;
  /** The model's safetensors file. */
  file: Uint8Array;
}

const downloaded = new Map<ModelName, Uint8Array>();

export async function predict(engine: Engine, name: ModelName, edges: Edges): Promise<Prediction> {
  const { url, layer } = MODELS[name];
  const file = downloaded.get(name) ?? (await fetchBytes(url));
  downloaded.set(name, file);
  const weights = readSafetensors(file);

  const { src, dst, numNodes } = arcsOf(edges);

  const conv = (n: number): Layer => layer(engine, weights, `conv${n}`);
  const layers: [Layer, Layer, Layer] = [conv(1), conv(2), conv(3)];
  try {
    const reads = engine.scope(() => {
      const graph = engine.graph({ src, dst, numNodes });
      const x = knownSides(engine, graph, known);
      return classify({ engine, graph, x, edge: undefined }, layers).map(read);
    });
    const embeddings = await Promise.all(reads);
    return { chances: embeddings.pop() as Float32Array, embeddings, file };
  } finally {
    for (const each of layers) each.dispose();
  }
}

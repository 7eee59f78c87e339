// A model in training on the current graph. Paint, cuts and direction may change between steps, and the weights carry on.
import type { Engine, Tensor } from "strew";
import { type ParameterStore, parameters, writeSafetensors } from "strew/nn";
import { crossEntropy } from "strew/train";
import { LABELS } from "../compute/processes";
import { read } from "../compute/tensors";
import { count } from "../format";
import { arcsOf, without } from "../graph/arcs";
import type { Edges } from "../graph/types";
import {
  type Convs,
  type Example,
  evenStart,
  features,
  gatLayers,
  gcnLayers,
  type Learner,
  learner,
  ruleOut,
  sageLayers,
  trainStep,
} from "./recipes";
import { LIMITS, MAP_SIZE, type TrainingFrame, type TrainingQuery, type Verdicts } from "./settings";

const LAYERS = { gcn: gcnLayers, sage: sageLayers, gat: gatLayers };

/** The centres of the map's cells, as rows of x and y from -1 to 1. */
function grid(engine: Engine): Tensor {
  const cells = engine.arange(MAP_SIZE ** 2).reshape([-1, 1]);
  const corners = engine.cast(engine.concat([cells.mod(MAP_SIZE), cells.floorDiv(MAP_SIZE)], { axis: 1 }), "float32");
  return corners
    .add(0.5)
    .div(MAP_SIZE / 2)
    .sub(1)
    .mul([1, -1]);
}

export class Trainer {
  private readonly store: ParameterStore;
  private readonly network: Convs & Learner;
  private readonly losses: number[] = [];
  private inputs?: Pick<Example, "graph" | "x"> & { key: string };

  constructor(
    private readonly engine: Engine,
    public edges: Edges,
    private query: TrainingQuery,
  ) {
    if (edges.numNodes > LIMITS.nodes || edges.src.length > LIMITS.edges) {
      throw new Error(`This page trains on at most ${count(LIMITS.nodes, "node")} and ${count(LIMITS.edges, "edge")}.`);
    }
    this.store = parameters(engine, { seed: query.seed });
    this.network = { ...LAYERS[query.model](engine, this.store), ...learner(engine, this.store, query.lr) };
    evenStart(this.store);
  }

  continues({ model, seed, step }: TrainingQuery): boolean {
    return model === this.query.model && seed === this.query.seed && step >= this.losses.length - 1;
  }

  /** Takes the step that `query` asks for, if any, and looks at the `drawn` nodes. */
  async advance(query: TrainingQuery, drawn: Int32Array): Promise<TrainingFrame> {
    const { engine, losses, network } = this;
    this.query = query;
    network.optimizer.lr = query.lr;
    const hasPaint = query.paint.size > 0;
    const steps = hasPaint && losses.length > 0 && query.step === losses.length;
    const reads = engine.scope(() => {
      const example = this.example();
      if (hasPaint) ruleOut(engine, this.store, example.labels);
      if (steps) trainStep(engine, network, example);
      const places = this.places(example);
      const scores = network.head.forward(places);
      const tally = engine.bincount(scores.argmax({ axis: 1 }), { size: LABELS.length });
      const loss = hasPaint ? crossEntropy(engine, scores.gather(example.painted), example.labels).item() : Number.NaN;
      const shown = places.gather(drawn);
      const reach = shown.abs().max().maximum(1).mul(1.1);
      return [this.verdicts(shown), this.verdicts(grid(engine).mul(reach)), reach.item(), read(tally), loss] as const;
    });
    const [verdicts, map, reach, tally, loss] = await Promise.all(reads);
    if (!steps) losses.pop();
    losses.push(Number(loss));
    return { ...verdicts, model: query.model, losses, tally, map, reach: Number(reach) };
  }

  /** The verdicts on every node. */
  predictions(): Promise<Verdicts> {
    return this.engine.scope(() => [this.verdicts(this.places(this.example()))] as const)[0];
  }

  async weightsFile(): Promise<Uint8Array> {
    return writeSafetensors(await this.store.stateDict(), { metadata: { format: "pt" } });
  }

  /** What the model is given, under PyG's names. */
  async inputsFile(): Promise<Uint8Array> {
    const { engine } = this;
    const reads = engine.scope(() => {
      const { graph, x } = this.example();
      const { src, dst } = graph.edges();
      return [x.read(), engine.cast(engine.concat([src, dst]).reshape([2, graph.numEdges]), "int64").read()] as const;
    });
    const [x, edgeIndex] = await Promise.all(reads);
    return writeSafetensors({ x, edge_index: edgeIndex }, { metadata: { format: "pt" } });
  }

  dispose(): void {
    for (const each of [...Object.values(this.network), this.store, this.inputs?.graph, this.inputs?.x])
      each?.dispose();
  }

  /** Call it in a scope. The graph and its features are kept until the cuts or the direction change. */
  private example(): Example {
    const { engine, query } = this;
    const key = [this.edges.directed, ...query.cut].join();
    if (this.inputs?.key !== key) {
      const { src, dst, numNodes } = arcsOf(without(this.edges, query.cut));
      const graph = engine.graph({ src, dst, numNodes });
      const x = features(engine, graph);
      this.inputs?.graph.dispose();
      this.inputs?.x.dispose();
      this.inputs = { graph: engine.keep(graph), x: engine.keep(x), key };
    }
    const labels = engine.index(Int32Array.from(query.paint.values(), (label) => label - 1));
    return { ...this.inputs, painted: engine.index(Int32Array.from(query.paint.keys())), labels };
  }

  private places({ graph, x }: Example): Tensor {
    const { conv1, conv2 } = this.network;
    return conv2.forward(conv1.forward(x, graph).tanh(), graph);
  }

  /** Starts its reads at once, so that they outlast the caller's scope. */
  private async verdicts(at: Tensor): Promise<Verdicts> {
    const { values, arg } = this.engine.reduceArg(this.network.head.forward(at).softmax(), { axis: 1, reduce: "max" });
    const [labels, chances, places] = await Promise.all([read(arg), read(values), read(at)]);
    return { labels, chances, places } as Verdicts;
  }
}

// Holds the engine and the current graph, so that no size of graph stalls the page.
import { expose } from "comlink";
import type { Engine } from "strew";
import { Pipeline } from "../cloud/pipeline";
import type { CloudSettings } from "../cloud/settings";
import { arcsOf } from "../graph/arcs";
import type { Edges } from "../graph/types";
import type { TrainingQuery } from "../train/settings";
import { Trainer } from "../train/trainer";
import { type BackendChoice, openEngine } from "./backend";
import { type ManyRoundsQuery, manyRounds, wholeFrame } from "./many-rounds";
import { type ModelName, predict } from "./model";
import { type OneRoundQuery, oneRound } from "./one-round";
import type { Floats } from "./recipes";
import { read, type Uploaded } from "./tensors";

let engine: Engine | undefined;
let edges: Edges | undefined;
let uploaded: Uploaded | undefined;
let trainer: Trainer | undefined;
let pipeline: Pipeline | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Calls run one after another, so that none loses its engine or its graph halfway. */
function inTurn<T>(task: () => T | Promise<T>): Promise<T> {
  const result = queue.then(task);
  queue = result.catch(() => undefined);
  return result;
}

function running(): Engine {
  if (!engine) throw new Error("No back end is running.");
  return engine;
}

function current(): Uploaded {
  if (!edges) throw new Error("No graph is loaded.");
  if (!uploaded) {
    const { src, dst, numNodes, weights } = arcsOf(edges);
    const graph = running().graph({ src, dst, numNodes });
    uploaded = { engine: running(), graph, edge: weights ? running().tensor(weights) : undefined };
  }
  return uploaded;
}

function trainerFor(query: TrainingQuery): Trainer {
  if (!edges) throw new Error("No graph is loaded.");
  if (!trainer?.continues(query)) {
    dropTrainer();
    trainer = new Trainer(running(), edges, query);
  }
  return trainer;
}

/** The trainer at the step that `query` asks for, even if the page has yet to send that request. */
async function trainedTo(query: TrainingQuery): Promise<Trainer> {
  const current = trainerFor(query);
  await current.advance(query, Int32Array.of(0));
  return current;
}

function cloud(): Pipeline {
  pipeline ??= new Pipeline(running());
  return pipeline;
}

function dropTrainer(): void {
  trainer?.dispose();
  trainer = undefined;
}

function dropGraph(): void {
  uploaded?.graph.dispose();
  uploaded?.edge?.dispose();
  uploaded = undefined;
}

const api = {
  setBackend: (choice: BackendChoice) =>
    inTurn(async () => {
      dropTrainer();
      dropGraph();
      engine?.dispose();
      engine = undefined;
      pipeline = undefined;
      const opened = await openEngine(choice);
      engine = opened.engine;
      return opened.info;
    }),
  /** A graph that is not new has only had its direction or its weights switched, so training carries on. */
  setGraph: (next: Edges, isNew: boolean) =>
    inTurn(() => {
      if (isNew) dropTrainer();
      if (trainer) trainer.edges = next;
      dropGraph();
      edges = next;
    }),
  oneRound: (query: OneRoundQuery) => inTurn(() => oneRound(current(), query)),
  manyRounds: (query: ManyRoundsQuery, drawn: Int32Array) => inTurn(() => manyRounds(current(), query, drawn)),
  wholeFrame: (query: ManyRoundsQuery, round: number) => inTurn(() => wholeFrame(current(), query, round)),
  predict: (name: ModelName, club: Edges) => inTurn(() => predict(running(), name, club)),
  train: (query: TrainingQuery, drawn: Int32Array) => inTurn(() => trainerFor(query).advance(query, drawn)),
  predictions: (query: TrainingQuery) => inTurn(async () => (await trainedTo(query)).predictions()),
  trainedFile: (query: TrainingQuery, what: "weights" | "inputs") =>
    inTurn(async () => (await trainedTo(query))[`${what}File`]()),
  scanMarks: () => inTurn(() => read(cloud().scanMarks as Floats)),
  smoothCloud: (settings: CloudSettings) => inTurn(() => cloud().run(settings, (marks) => read(marks as Floats))),
};

export type ComputeApi = typeof api;
expose(api);

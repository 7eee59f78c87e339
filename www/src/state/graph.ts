// The current graph, and the loading of the next.
import { batch, signal } from "@preact/signals";
import { proxy } from "comlink";
import { messageOf } from "../format";
import type { Failure, GraphApi, Outcome, Source } from "../graph/graph.worker";
import type { Part, Positions } from "../graph/types";
import type { Choices, Preview, Reading } from "../read/types";
import { type Spawned, spawn } from "../spawn";
import { compute } from "./engine";
import { reducedMotion } from "./media";

const MAX_FILE_MB = 200;

export interface Loaded extends Reading {
  /** Differs for each graph that is read. */
  id: number;
  source: Source;
  choices: Choices;
  part: Part;
  /** Whether the graph's weights are in use. */
  weighted: boolean;
}

/** A file that could not be read. */
export interface Refusal extends Failure {
  source: Source;
  choices: Choices;
}

/** A table whose layout the user is asked to confirm, and what that layout gives. */
export interface Question {
  file: File;
  choices: Choices;
  preview: Preview;
  outcome: Outcome;
}

export const loaded = signal<Loaded | null>(null);
export const refusal = signal<Refusal | null>(null);
export const question = signal<Question | null>(null);
export const positions = signal<Positions | null>(null);
/** The share that is done of the reading and of the layout, or null when there is none to do. */
export const readShare = signal<number | null>(null);
export const layoutShare = signal<number | null>(null);

let reader: Spawned<GraphApi> | undefined;
let layouter: Spawned<GraphApi> | undefined;

/** Why a file is refused for its size, if it is. */
export function tooLarge({ size }: File): string | undefined {
  return size > MAX_FILE_MB * 1e6
    ? `It is ${Math.ceil(size / 1e6)} MB, and the limit is ${MAX_FILE_MB} MB.`
    : undefined;
}

export function spawnGraphWorker(): Spawned<GraphApi> {
  return spawn(new Worker(new URL("../graph/graph.worker.ts", import.meta.url), { type: "module" }));
}

function publish(next: Loaded): void {
  const { names: _, ids: __, weights, ...edges } = next.graph;
  const isNew = next.id !== loaded.value?.id;
  // A worker that is broken says so in the views' own calls.
  compute
    .call((api) => api.setGraph({ ...edges, weights: next.weighted ? weights : null }, isNew))
    .catch(() => undefined);
  loaded.value = next;
}

async function layOut(worker: Spawned<GraphApi>, part: Part): Promise<void> {
  layouter?.stop();
  layouter = worker;
  positions.value = null;
  layoutShare.value = 0;
  const report = (sofar: Positions, share: number): void => {
    if (layouter !== worker) return;
    layoutShare.value = share;
    if (!reducedMotion.value) positions.value = sofar;
  };
  try {
    positions.value = await worker.call((api) => api.layOut(part, proxy(report)));
  } finally {
    layoutShare.value = null;
    layouter = undefined;
    worker.stop();
  }
}

export function cancelReading(): void {
  reader?.stop();
  reader = undefined;
  readShare.value = null;
  question.value = null;
}

/** Reads in a new worker, which stays to lay the graph out. A reading that is overtaken never settles. */
async function read(source: Source, choices: Choices): Promise<Outcome> {
  reader?.stop();
  const fault = source instanceof File && tooLarge(source);
  if (fault) return { fault };
  const worker = spawnGraphWorker();
  reader = worker;
  readShare.value = 0;
  const report = (share: number): void => {
    if (reader === worker && readShare.value !== null) readShare.value = share;
  };
  return worker
    .call<Outcome>((api) => api.read(source, choices, proxy(report)))
    .catch((error: unknown) => ({ fault: messageOf(error) }));
}

/** Makes a graph the current one. If it was refused, the current one stays. */
function accept(source: Source, choices: Choices, outcome: Outcome): void {
  const worker = reader;
  const refuse = (why: Failure): void => {
    refusal.value = { source, choices, ...why };
  };
  batch(() => {
    if ("fault" in outcome) refuse(outcome);
    else if (worker) {
      reader = undefined;
      refusal.value = null;
      const id = (loaded.value?.id ?? 0) + 1;
      publish({ ...outcome, id, source, choices, weighted: outcome.graph.weights !== null });
      layOut(worker, outcome.part).catch((error: unknown) => refuse({ fault: messageOf(error) }));
    }
    cancelReading();
  });
}

function putQuestion(file: File, choices: Choices, outcome: Outcome, preview: Preview): void {
  batch(() => {
    readShare.value = null;
    refusal.value = null;
    question.value = { file, choices, preview, outcome };
  });
}

/** Reads a graph and shows it, or asks first if its layout is in doubt. The user's choice of layout ends all doubt. */
export async function load(source: Source, choices: Choices = {}): Promise<void> {
  cancelReading();
  const outcome = await read(source, choices);
  const { preview } = outcome;
  const chosen = Object.keys(choices).some((key) => key !== "encoding");
  const unsure = !chosen && !("fault" in outcome) && source instanceof File && preview && preview.doubts.length > 0;
  if (unsure) putQuestion(source, choices, outcome, preview);
  else accept(source, choices, outcome);
}

/** Opens the preview, or renews it. */
export async function ask(file: File, choices: Choices): Promise<void> {
  const before = question.value?.preview;
  // The controls show the choice at once, and the next choice builds on it.
  const shown = before && { ...before, layout: { ...before.layout, ...choices } };
  if (question.value && shown) question.value = { ...question.value, choices, preview: shown };
  const outcome = await read(file, choices);
  const preview = outcome.preview ?? shown;
  if (preview) putQuestion(file, choices, outcome, preview);
  else accept(file, choices, outcome);
}

export function confirm(): void {
  if (question.value) accept(question.value.file, question.value.choices, question.value.outcome);
}

export function setDirected(current: Loaded, directed: boolean): void {
  publish({ ...current, graph: { ...current.graph, directed } });
}

export function setWeighted(current: Loaded, weighted: boolean): void {
  publish({ ...current, weighted });
}

// The current graph, and the loading of the next.
import { batch, signal } from "@preact/signals";
import { proxy } from "comlink";
import { messageOf } from "../format";
import type { GraphApi, Outcome, Source } from "../graph/graph.worker";
import type { Part, Positions } from "../graph/types";
import type { Choices, Columns, Reading } from "../read/types";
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
export interface Refusal {
  source: Source;
  choices: Choices;
  fault: string;
  columns?: Columns;
}

export const loaded = signal<Loaded | null>(null);
export const refusal = signal<Refusal | null>(null);
export const positions = signal<Positions | null>(null);
/** The share that is done of the reading and of the layout, or null when there is none to do. */
export const readShare = signal<number | null>(null);
export const layoutShare = signal<number | null>(null);

let reader: Spawned<GraphApi> | undefined;
let layouter: Spawned<GraphApi> | undefined;

export function spawnGraphWorker(): Spawned<GraphApi> {
  return spawn(new Worker(new URL("../graph/graph.worker.ts", import.meta.url), { type: "module" }));
}

function publish(next: Loaded): void {
  const { names: _, weights, ...edges } = next.graph;
  // A worker that is broken says so in the views' own calls.
  compute.call((api) => api.setGraph({ ...edges, weights: next.weighted ? weights : null })).catch(() => undefined);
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
}

/** Reads a graph and makes it the current one. If that fails, the current one stays. */
export async function load(source: Source, choices: Choices = {}): Promise<void> {
  cancelReading();
  const refuse = (why: { fault: string; columns?: Columns }): void => {
    refusal.value = { source, choices, ...why };
  };
  if (source instanceof File && source.size > MAX_FILE_MB * 1e6) {
    return refuse({ fault: `It is ${Math.ceil(source.size / 1e6)} MB, and the limit is ${MAX_FILE_MB} MB.` });
  }
  const worker = spawnGraphWorker();
  reader = worker;
  readShare.value = 0;
  const report = (share: number): void => {
    if (reader === worker) readShare.value = share;
  };
  const outcome: Outcome = await worker
    .call<Outcome>((api) => api.read(source, choices, proxy(report)))
    .catch((error: unknown) => ({ fault: messageOf(error) }));
  if ("fault" in outcome) {
    cancelReading();
    return refuse(outcome);
  }

  const previous = loaded.value;
  // A change of columns is no reason to undo the user's choice of direction.
  if (previous?.source === source && source instanceof File) outcome.graph.directed = previous.graph.directed;
  batch(() => {
    reader = undefined;
    readShare.value = null;
    refusal.value = null;
    publish({ ...outcome, id: (previous?.id ?? 0) + 1, source, choices, weighted: outcome.graph.weights !== null });
    layOut(worker, outcome.part).catch((error: unknown) => refuse({ fault: messageOf(error) }));
  });
}

export function setDirected(current: Loaded, directed: boolean): void {
  publish({ ...current, graph: { ...current.graph, directed } });
}

export function setWeighted(current: Loaded, weighted: boolean): void {
  publish({ ...current, weighted });
}

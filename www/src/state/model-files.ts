// The files of the user's own model. New ones are on trial until they have run.
import { batch, signal } from "@preact/signals";
import type { ModelFiles } from "../onnx/job";
import { hash } from "./address";
import { load, tooLarge } from "./graph";

export const MODEL_VIEW = "#your-model";
const GRAPH = /\.(?:[ct]sv|txt|edges|jsonl?|graphml|gexf|xml|mtx)$/i;
const MODEL = /\.(?:onnx|pth?|ckpt)$/i;
const TENSORS = /\.safetensors$/i;
const DATA = /\.onnx[._]data$/i;

export const OWN_MODEL: ModelFiles = { data: [] };
export const accepted = signal(OWN_MODEL);
export const onTrial = signal<ModelFiles | null>(null);
/** Files that did not run. They are tried again with the next, which may be what they lacked. */
export const rejected = signal<{ files: ModelFiles; name: string; cause: string } | null>(null);
/** The names of the files on trial, as far as they are new. */
let newNames = "";

export function tryFiles(files: ModelFiles, names = ""): void {
  newNames = names;
  batch(() => {
    rejected.value = null;
    onTrial.value = files;
  });
}

/** Ends the trial of `files`. With a `cause` they are rejected, and the old model stays. */
export function endTrial(files: ModelFiles, cause?: string): void {
  batch(() => {
    if (cause === undefined) accepted.value = files;
    else rejected.value = { files, name: newNames, cause };
    onTrial.value = null;
  });
}

async function offerModel(given: File[]): Promise<void> {
  const earlier = rejected.value?.files;
  const refuse = (name: string, cause: string, data: File[] = []): void => {
    rejected.value = { files: { data }, name, cause };
  };
  const large = given.find(tooLarge);
  if (large) return refuse(large.name, tooLarge(large) as string);
  // A file on disk may be written again while it is still in use here.
  const files = await Promise.all(given.map(async (file) => new File([await file.arrayBuffer()], file.name)));
  const names = files.map(({ name }) => name).join(", ");
  const [models, tensorFiles] = [MODEL, TENSORS].map((kind) => files.filter(({ name }) => kind.test(name))) as [
    File[],
    File[],
  ];
  if (models.length > 1 || tensorFiles.length > 1)
    return refuse(names, "Drop one model and one safetensors file at a time.");
  const data = files.filter((file) => !models.includes(file) && !tensorFiles.includes(file));
  const [[model], [tensors = accepted.value.tensors]] = [models, tensorFiles];

  // Weights that came with one model are never given to another, whose file may well have the same name.
  if (model)
    tryFiles({ model, data: data.length > 0 || !earlier || earlier.model ? data : earlier.data, tensors }, names);
  else if (data.length === 0) tryFiles({ ...accepted.value, tensors }, names);
  else if (earlier?.model)
    tryFiles({ model: earlier.model, data: [...earlier.data, ...data], tensors }, earlier.model.name);
  else refuse(names, "It holds only weights. Now drop the .onnx file that it belongs to.", data);
}

/** Takes what was dropped or picked: a graph, a model's files, or both. */
export function openFiles(files: File[]): void {
  const isSurely = ({ name }: File): boolean => [MODEL, TENSORS, DATA].some((kind) => kind.test(name));
  // Beside a model, a file of weights may have any name.
  const isModels = (file: File): boolean =>
    files.some(isSurely) ? !GRAPH.test(file.name) : hash.value === MODEL_VIEW && /\.(?:data|bin)$/i.test(file.name);
  const graph = files.find((file) => !isModels(file));
  if (graph) void load(graph);
  if (!files.some(isModels)) return;
  location.hash = MODEL_VIEW;
  offerModel(files.filter(isModels)).catch((error: unknown) => {
    rejected.value = { files: OWN_MODEL, name: "The file", cause: String(error) };
  });
}

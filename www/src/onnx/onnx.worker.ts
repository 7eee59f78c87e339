// Runs an exported model, with fusion and without. Each job has a worker of its own, so ending that cancels any model.
import { expose } from "comlink";
import { createEngine, type Engine, type NDArray } from "strew";
import { readSafetensors, writeSafetensors } from "strew/nn";
import type { OnnxModel } from "strew/onnx";
import ownUrl from "../../model/colouring.onnx?url";
import { fetchBytes } from "../fetch";
import { count, messageOf } from "../format";
import { arcsOf } from "../graph/arcs";
import { type Matched, matchInputs } from "./inputs";
import { type Job, MAX_EDGES, type Report } from "./job";
import { loadModel } from "./recipes";
import { Runner } from "./runner";

/** Loads the job's model on an engine that lasts as long as `body`. */
async function withModel<T>(
  { files, backend }: Job,
  fuse: boolean,
  body: (engine: Engine, model: OnnxModel) => T | Promise<T>,
): Promise<T> {
  const bytes = await (files.model?.arrayBuffer() ?? fetchBytes(ownUrl));
  const data = await Promise.all(files.data.map(async (file) => [file.name, await file.arrayBuffer()] as const));
  const engine = await createEngine({ backend, fuse });
  try {
    return await body(engine, loadModel(engine, bytes, Object.fromEntries(data)));
  } finally {
    engine.dispose();
  }
}

async function inputsOf(model: OnnxModel, { files: { tensors }, edges, seed }: Job): Promise<Matched> {
  if (edges.src.length > MAX_EDGES) throw new Error(`This page runs a model on at most ${count(MAX_EDGES, "edge")}.`);
  const given = tensors ? readSafetensors(await tensors.arrayBuffer()) : {};
  return matchInputs(model.inputs, arcsOf(edges), seed, given, tensors?.name);
}

const api = {
  run: (job: Job): Promise<Report> =>
    withModel(job, true, async (engine, model) => {
      const matched = await inputsOf(model, job);
      const runner = new Runner(engine, model, matched);
      const outputs = await runner.outputs();
      // Whichever is timed first warms up the code that both share, so that time is not kept.
      await runner.time();
      const unfused = await withModel(job, false, (...other) => new Runner(...other, matched).cost()).catch(messageOf);
      const inputs = matched.inputs.map(({ array: _, ...fed }) => fed);
      return { ...matched, inputs, outputs, fused: await runner.cost(), unfused };
    }),

  /** What `run` feeds the model, with int64 where the model has it, as torch needs. */
  inputsFile: (job: Job): Promise<Uint8Array> =>
    withModel({ ...job, backend: "wasm" }, true, async (engine, model) => {
      const { inputs } = await inputsOf(model, job);
      const typed = inputs.map(
        async ({ name, array }, i): Promise<[string, NDArray]> => [
          name,
          await engine
            .tensor(array)
            .cast(model.inputs[i]?.dtype ?? array.dtype)
            .read(),
        ],
      );
      return writeSafetensors(Object.fromEntries(await Promise.all(typed)), { metadata: { format: "pt" } });
    }),
};

export type OnnxApi = typeof api;
expose(api);

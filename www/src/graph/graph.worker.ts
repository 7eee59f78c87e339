// Reads and lays out graphs, away from the page's thread.
import { expose } from "comlink";
import { readGraph } from "../read";
import { type Choices, type Preview, type Progress, ReadError, type Reading } from "../read/types";
import { BUILT_IN, karateSides } from "./builtin";
import type { BuiltIn } from "./catalogue";
import { layOut } from "./layout";
import { partOf } from "./part";
import type { Part } from "./types";

export type Source = BuiltIn | File;
export type Outcome = (Reading & { part: Part }) | Failure;
export type Failure = { fault: string; preview?: Preview; garbled?: boolean };

const api = {
  async read(source: Source, choices: Choices, progress: Progress): Promise<Outcome> {
    try {
      const reading =
        typeof source === "string"
          ? await BUILT_IN[source]()
          : readGraph(new Uint8Array(await source.arrayBuffer()), source.name, choices, progress);
      return { ...reading, part: partOf(reading.graph) };
    } catch (error) {
      if (error instanceof ReadError) return { fault: error.message, preview: error.preview, garbled: error.garbled };
      throw error;
    }
  },
  layOut,
  async club() {
    const { graph } = await BUILT_IN.karate();
    const part = partOf(graph);
    return { graph, part, positions: layOut(part, () => undefined), sides: karateSides() };
  },
};

export type GraphApi = typeof api;
export type Club = Awaited<ReturnType<GraphApi["club"]>>;
expose(api);

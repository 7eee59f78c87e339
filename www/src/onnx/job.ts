// What the page asks of the worker that runs an exported model, and what it gets back.
import type { Engine, NDArray, Step } from "strew";
import type { Edges } from "../graph/types";

export const MAX_EDGES = 2_000_000;
/** Of an input that the page makes up. */
export const MAX_ELEMENTS = 50_000_000;

export interface ModelFiles {
  /** Without one, it is the page's own model. */
  model?: File;
  /** Weights that the exporter wrote beside the model. */
  data: File[];
  /** A safetensors file of inputs. */
  tensors?: File;
}

export interface Job {
  files: ModelFiles;
  edges: Edges;
  seed: number;
  backend: Engine["backend"];
}

/** An input of the model, and where its numbers came from. */
export interface Fed {
  name: string;
  shape: readonly number[];
  origin: string;
}

/** What one run costs. */
export interface Cost {
  ms: number;
  peakBytes: number;
  /** Missing if a size in the model depends on its numbers, since such a run is not one scope. */
  steps?: Step[];
}

export interface Report {
  inputs: Fed[];
  /** The tensors in the file that no input took, with their shapes. */
  unused: string[];
  /** Whether an input takes the graph's weights, or would if they were in use. */
  takesWeights: boolean;
  outputs: [name: string, values: NDArray][];
  fused: Cost;
  /** Or why that run failed. */
  unfused: Cost | string;
}

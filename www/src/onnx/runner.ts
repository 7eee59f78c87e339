// A model on an engine of its own, with its inputs in place.
import type { Engine, Step, Tensor } from "strew";
import type { OnnxModel } from "strew/onnx";
import { time } from "../compute/timing";
import type { Matched } from "./inputs";
import type { Cost, Report } from "./job";
import { explainModel, runModel } from "./recipes";

/** A slow model is timed fewer times. */
const PATIENCE_MS = 400;

export class Runner {
  private readonly feeds: Record<string, Tensor>;

  constructor(
    private readonly engine: Engine,
    private readonly model: OnnxModel,
    { inputs }: Matched,
  ) {
    this.feeds = Object.fromEntries(inputs.map(({ name, array }) => [name, engine.tensor(array)]));
  }

  async outputs(): Promise<Report["outputs"]> {
    const outputs: Report["outputs"] = [];
    for (const [name, tensor] of Object.entries(await runModel(this.model, this.feeds))) {
      outputs.push([name, await tensor.read()]);
      tensor.dispose();
    }
    return outputs;
  }

  time(): Promise<number> {
    return time((times) => this.repeat(times), PATIENCE_MS);
  }

  /** That of a later run: the first also sorts the graph and compiles kernels. */
  async cost(): Promise<Cost> {
    const ms = await this.time();
    this.engine.memory();
    await this.repeat(1);
    return { ms, peakBytes: this.engine.memory().peakBytes, steps: this.steps() };
  }

  private async repeat(times: number): Promise<void> {
    for (let i = 0; i < times; i++) {
      for (const tensor of Object.values(await runModel(this.model, this.feeds))) tensor.dispose();
    }
    await this.engine.sync();
  }

  private steps(): Step[] | undefined {
    try {
      return explainModel(this.engine, this.model, this.feeds);
    } catch (error) {
      // This is how `forward` refuses a model that only `run` can do.
      if ((error as { code?: string }).code === "BAD_ARGUMENT") return undefined;
      throw error;
    }
  }
}

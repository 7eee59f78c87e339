// What a store of parameters offers. parameters.ts makes one.
import type { Engine, Input, Tensor } from "../core/index.js";
import type { Usable } from "../shared/platform.js";
import type { Weights } from "./files/arrays.js";

/** Named tensors that may change. Layers built on it use its present values in every `forward`. It outlives any scope. */
export interface ParameterStore extends Usable {
  readonly engine: Engine;
  /** While true, dropout drops and batch norm uses and tracks the batch's statistics. Starts false. */
  training: boolean;
  /** With `trainable`, only those that an optimizer changes: no buffers, such as running means. */
  names(options?: { trainable?: boolean }): string[];
  /** A new handle on the present value. Call it inside the loss: each step replaces the value. */
  get(name: string): Tensor<"float32">;
  /** Replaces a value with one of the same shape, or adds a trainable one of the caller's own. */
  set(name: string, value: Input): void;
  /** With PyG's keys, shapes and dtypes (floats as float32), so that `load_state_dict` takes it strictly. Ties are kept. */
  stateDict(): Promise<Weights>;
  dispose(): void;
}

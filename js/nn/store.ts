// What a store of parameters offers. parameters.ts makes one.
import type { Engine, Input, Tensor } from "../core/index.js";
import type { Usable } from "../shared/platform.js";
import type { Weights } from "./files/arrays.js";

/** Named tensors that may change. Layers built on it use its present values in every `forward`. It outlives any scope. */
export interface ParameterStore extends Usable {
  readonly engine: Engine;
  /** While true, dropout drops and batch norm uses and tracks the batch's statistics. Starts false. */
  training: boolean;
  /** With `trainable`, only those that an optimizer changes: none that is frozen, or a buffer such as a running mean. */
  names(options?: { trainable?: boolean }): string[];
  /** A new handle on the present value. Call it inside the loss: each step replaces the value. */
  get(name: string): Tensor<"float32">;
  /** Replaces a value with one of the same shape, or adds one of the caller's own, which by default is trainable. */
  set(name: string, value: Input, options?: { trainable?: boolean }): void;
  /**
   * Whether optimizers change the entry `prefix` and those under it: "conv1" has "conv1.bias", and "" has all. No gradient
   * is worked out for those that they do not. A buffer is never trained.
   */
  setTrainable(prefix: string, trainable: boolean): void;
  /** With PyG's keys, shapes and dtypes (floats as float32), so that `load_state_dict` takes it strictly. Ties are kept. */
  stateDict(): Promise<Weights>;
  dispose(): void;
}

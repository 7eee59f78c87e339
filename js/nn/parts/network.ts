// A layer's inner network, which the caller makes.
import type { Tensor } from "../../core/index.js";
import { show } from "../../shared/show.js";
import { type Checker, type Floats, floats, hasMethod, isTensor } from "../check.js";
import type { Layer } from "../layer.js";
import type { Rule } from "../options.js";

/**
 * A layer, or a function of your own. The entries under the outer layer's `nn` are its own, and it is yours to dispose.
 * It runs inside a scope, so it need not dispose of what it makes.
 */
export type Network = ((h: Tensor<"float32">) => Tensor) | Layer<[Tensor]>;

export const NETWORK: Rule<Network> = [
  "a layer or a function",
  (value) => (typeof value === "function" || hasMethod(value, "forward") ? (value as Network) : undefined),
];

/** The network as a function whose result is checked. */
export function network(m: Checker, nn: Network | undefined): (h: Floats) => Floats {
  if (!nn) return m.fail("BAD_ARGUMENT", "the option nn is required");
  return (h) => {
    const result: unknown = typeof nn === "function" ? nn(h) : nn.forward(h);
    if (!isTensor(result)) m.fail("BAD_ARGUMENT", `nn returned ${show(result)}, expected a Tensor`);
    return floats(m, "the result of nn", result);
  };
}

// Activations by name, as PyG and torch spell them.
import type { Activation, ActivationOptions } from "../../core/index.js";
import type { Checker } from "../check.js";
import { FLAG, NUMBER, nameAmong, type Rule, readOptions } from "../options.js";

/** null is PyG's None. */
export type Act = Activation | "leaky_relu" | "swish" | null;

/** An activation with its options, as ops take it. */
export type Activating = ActivationOptions & { activation: Activation };

export const activationNamed = (value: unknown): Activation | undefined =>
  nameAmong(value, ["relu", "elu", "leakyRelu", "sigmoid", "tanh", "gelu", "silu", "softplus"], { swish: "silu" });

/** `options` are those of torch's module. `inplace` means nothing here. */
export function activating(m: Checker, activation: Activation, options: unknown): Activating {
  const rules: Record<string, Rule<unknown>> = {
    inplace: FLAG,
    ...(activation === "leakyRelu" && { negativeSlope: NUMBER }),
  };
  return { activation, slope: readOptions(m.fail, options, rules).negativeSlope as number | undefined };
}

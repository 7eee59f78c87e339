// strew/train: gradients, losses and optimizers.
export { customGrad } from "./custom.js";
export { grad, gradients, stopGradient } from "./grad.js";
export { binaryCrossEntropy, crossEntropy, meanSquaredError } from "./losses.js";
export {
  type AdamOptions,
  adam,
  adamW,
  type Optimizer,
  type OptimizerOptions,
  type SgdOptions,
  sgd,
} from "./optimizers.js";

// Runs the cases of strew/nn or of strew/train, and records where they really ran. Works in Node and in browsers.
import * as strew from "../../dist/index.js";
import * as nn from "../../dist/nn.js";
import * as train from "../../dist/train.js";
import { runGradients } from "./run-gradients.mjs";
import { runLayers } from "./run-layers.mjs";

/** `mode` is one of the layers', or absent for the gradient cases. Both runners fail a case on the wrong back end. */
export default (cases, options) => (options.mode ? runLayers : runGradients)({ strew, nn, train }, cases, options);

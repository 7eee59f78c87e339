// The package's entry point.
import { once } from "./once.js";
import type { HostOps } from "./types/index.js";

export { createEngine } from "./engine.js";
export { StrewError } from "./error.js";
export { configure } from "./once.js";
export type * from "./types/public.js";

export const gather: HostOps["gather"] = once("gather");
export const gatherElements: HostOps["gatherElements"] = once("gatherElements");
export const gatherND: HostOps["gatherND"] = once("gatherND");
export const scatter: HostOps["scatter"] = once("scatter");
export const scatterArg: HostOps["scatterArg"] = once("scatterArg");
export const scatterElements: HostOps["scatterElements"] = once("scatterElements");
export const scatterND: HostOps["scatterND"] = once("scatterND");
export const segmentReduce: HostOps["segmentReduce"] = once("segmentReduce");
export const segmentArg: HostOps["segmentArg"] = once("segmentArg");
export const segmentExpand: HostOps["segmentExpand"] = once("segmentExpand");
export const scatterSoftmax: HostOps["scatterSoftmax"] = once("scatterSoftmax");
export const segmentSoftmax: HostOps["segmentSoftmax"] = once("segmentSoftmax");
export const aggregate: HostOps["aggregate"] = once("aggregate");
export const aggregateArg: HostOps["aggregateArg"] = once("aggregateArg");
export const attend: HostOps["attend"] = once("attend");
export const edgeApply: HostOps["edgeApply"] = once("edgeApply");
export const edgeSoftmax: HostOps["edgeSoftmax"] = once("edgeSoftmax");
export const edgeNormalize: HostOps["edgeNormalize"] = once("edgeNormalize");
export const aggregateHetero: HostOps["aggregateHetero"] = once("aggregateHetero");
export const aggregateHeteroArg: HostOps["aggregateHeteroArg"] = once("aggregateHeteroArg");
export const argBackward: HostOps["argBackward"] = once("argBackward");
export const heteroNodeBackward: HostOps["heteroNodeBackward"] = once("heteroNodeBackward");
export const heteroEdgeBackward: HostOps["heteroEdgeBackward"] = once("heteroEdgeBackward");
export const linear: HostOps["linear"] = once("linear");
export const elementwise: HostOps["elementwise"] = once("elementwise");
export const activate: HostOps["activate"] = once("activate");
export const cast: HostOps["cast"] = once("cast");

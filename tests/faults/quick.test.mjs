import { testScenarios } from "./suite.mjs";

await testScenarios(
  "arguments",
  "lifetimes",
  "graphs",
  "padding",
  "training",
  "devices",
  "interop",
  "dropped",
  "counts",
  "limits",
  "choice",
  "means",
  "overflow",
  "fused",
);

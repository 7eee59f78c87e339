import { testScenarios } from "./suite.mjs";

await testScenarios(
  "padding",
  "training",
  "limits",
  "choice",
  "means",
  "overflow",
  "fused",
  "large",
  "pieces",
  "leaks",
);

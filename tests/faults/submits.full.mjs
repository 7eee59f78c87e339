import { testScenarios } from "./suite.mjs";

await testScenarios("dropped", "skipped-steps", "counts");

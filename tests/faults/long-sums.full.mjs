import { testScenarios } from "./suite.mjs";

await testScenarios("long-sums");

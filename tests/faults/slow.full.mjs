import { testScenarios } from "./suite.mjs";

await testScenarios("large", "leaks");

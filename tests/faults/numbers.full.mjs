import { testScenarios } from "./suite.mjs";

await testScenarios("totals", "division");

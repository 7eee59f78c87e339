import { testScenarios } from "./suite.mjs";

await testScenarios("order-large");

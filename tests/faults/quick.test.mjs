import { testScenarios } from "./suite.mjs";

await testScenarios("arguments", "lifetimes", "graphs", "devices", "interop", "exported");

// The page of firefox.full.mjs.
import * as strew from "../../dist/index.js";
import * as nn from "../../dist/nn.js";
import { runScenario } from "../faults/page.mjs";
import { probe } from "./app/probe.js";

/** Runs the probe, or with arguments one of the scenarios of tests/faults. */
export default (...scenario) => (scenario.length > 0 ? runScenario(...scenario) : probe({ ...strew, ...nn }));

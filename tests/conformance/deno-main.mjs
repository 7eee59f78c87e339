// Deno's side of deno.full.mjs. The arguments are the options as JSON, the step between cases, then the names of the case files.
import * as strew from "../../dist/index.js";
import { runWitnessed } from "./witness.mjs";

// Deno takes about 100 ms to report any finished GPU work, so several engines wait at once.
const SHARDS = 4;

const [options, step, ...files] = Deno.args;
const cases = files.flatMap((name) => JSON.parse(Deno.readTextFileSync(new URL(`cases/${name}`, import.meta.url))));
const sample = cases.filter((_, number) => number % step === 0);
console.log(JSON.stringify(await runWitnessed(strew, sample, JSON.parse(options), SHARDS)));
// The device behind the top-level functions would keep Deno running.
Deno.exit();

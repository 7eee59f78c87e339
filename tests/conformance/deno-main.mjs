// Deno's side of deno.test.mjs. The arguments are the options as JSON, then the names of the case files.
import * as strew from "../../dist/index.js";
import { runWitnessed } from "./witness.mjs";

// Deno takes about 100 ms to report any finished GPU work, so several engines wait at once.
const SHARDS = 12;

const [options, ...files] = Deno.args;
const cases = files.flatMap((name) => JSON.parse(Deno.readTextFileSync(new URL(`cases/${name}`, import.meta.url))));
console.log(JSON.stringify(await runWitnessed(strew, cases, JSON.parse(options), SHARDS)));
// The device behind the top-level functions would keep Deno running.
Deno.exit();

// Prints how long a small read takes in Firefox, which by itself looks for finished work only every 100 ms.
import { runInFirefox } from "../../tests/support/firefox.mjs";

console.log(`${(await runInFirefox("/bench/gpu/small-read.mjs")).toFixed(1)} ms`);

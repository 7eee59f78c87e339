// node main.mjs FILE NAME   Runs one scenario.
import * as strew from "../../../dist/index.js";

const [file, name] = process.argv.slice(2);
await (await import(`./${file}.mjs`)).default[name](strew);

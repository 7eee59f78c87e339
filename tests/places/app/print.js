import { start } from "./by-name.js";

console.log(JSON.stringify(await start()));

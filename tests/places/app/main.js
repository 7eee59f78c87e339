import { start } from "./by-name.js";

globalThis.outcome = start();

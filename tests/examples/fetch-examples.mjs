// Loaded ahead of a block from the docs, so that `fetch("gcn.safetensors")` gets that file of examples/.
import { readFile } from "node:fs/promises";

globalThis.fetch = async (name) => new Response(await readFile(new URL(`../../examples/${name}`, import.meta.url)));

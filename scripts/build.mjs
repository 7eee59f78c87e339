// npm run build                   Writes dist/.
// npm run build -- VARIANT...     Compiles only these of plain, threads and webgpu, and leaves the others as they are.
import { parseArgs } from "node:util";
import { main } from "./lib/process.mjs";
import { ensureDependencies } from "./tools/npm.mjs";

const { positionals } = parseArgs({ allowPositionals: true });

await main(async () => {
  await ensureDependencies();
  // Imported late, because it needs the dependencies.
  const { build } = await import("./build/index.mjs");
  await build(positionals);
});

// npm run build [-- --plain]   Writes dist/. With --plain, the threaded files are left as they are.
import { parseArgs } from "node:util";
import { main } from "./lib/process.mjs";
import { ensureDependencies } from "./tools/npm.mjs";

const { values } = parseArgs({ options: { plain: { type: "boolean" } } });

await main(async () => {
  await ensureDependencies();
  // Imported late, because it needs the dependencies.
  const { build } = await import("./build/index.mjs");
  await build({ plainOnly: values.plain });
});

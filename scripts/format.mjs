// npm run format   Formats every source file, and applies the linters' safe fixes.
import { main, packageBin, run } from "./lib/process.mjs";
import { ensureRuff } from "./tools/conda.mjs";
import { ensureDependencies } from "./tools/npm.mjs";
import { ensureRust } from "./tools/rust.mjs";

await main(async () => {
  await ensureDependencies();
  await ensureRust();
  await run("cargo", ["fmt"]);
  await run(await ensureRuff(), ["format"]);
  await run(...packageBin("@biomejs/biome", "biome", ["check", "--write"]));
});

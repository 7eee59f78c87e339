// The npm run bench* commands: gets what one needs, then runs it. bench/README.md describes them.
import { inRoot } from "./lib/paths.mjs";
import { main, run, script } from "./lib/process.mjs";
import { ensureDependencies } from "./tools/npm.mjs";

const [command, ...given] = process.argv.slice(2);
const args = given.filter((arg) => arg !== "--no-build");
const show = process.stdout;

await main(async () => {
  if (command === "report") return run(...script("bench/report.mjs", ...args), { show });
  await ensureDependencies();
  if (!given.includes("--no-build")) await run(...script("scripts/build.mjs"));
  if (command === "gpu") return run(...script("bench/gpu/node.mjs", inRoot(), ...args), { show });
  await ensureDependencies(inRoot("bench"));
  if (command === "train") return run(...script("bench/train/run.mjs", ...args), { show });
  if (command === "models") return run(...script("bench/models/run.mjs", inRoot(), ...args), { show });
  if (command === "loops") return run(...script("bench/loops.mjs", inRoot(), ...args), { show });
  return run(...script(command === "targets" ? "bench/run-targets.mjs" : "bench/run.mjs", ...args), { show });
});

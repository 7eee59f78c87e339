// npm start [-- VITE_OPTIONS]   Builds the package, then serves the demo and prints its address.
import { inRoot } from "./lib/paths.mjs";
import { main, packageBin, run, script } from "./lib/process.mjs";
import { ensureDependencies } from "./tools/npm.mjs";

await main(async () => {
  const www = inRoot("www");
  await run(...script("scripts/build.mjs"));
  await ensureDependencies(www);
  const stop = new AbortController();
  process.once("SIGTERM", () => stop.abort());
  const vite = packageBin("vite", "vite", ["--host", "127.0.0.1", ...process.argv.slice(2)], www);
  await run(...vite, { cwd: www, show: process.stdout, signal: stop.signal, env: { NO_COLOR: "1" } });
});

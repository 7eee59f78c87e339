// A browser's side of the tests: fetches the cases, and runs them.
import * as strew from "../../dist/index.js";
import { runWitnessed } from "./witness.mjs";

export default async function runFiles(files, options) {
  const load = async (name) => (await fetch(new URL(`cases/${name}`, import.meta.url))).json();
  const report = await runWitnessed(strew, (await Promise.all(files.map(load))).flat(), options);
  return { ...report, failures: report.failures.slice(0, 30) };
}

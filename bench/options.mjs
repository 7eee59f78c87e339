// The command line that run.mjs and run-targets.mjs share.
import { parseArgs } from "node:util";
import { PEERS } from "./peers/index.mjs";
import { FEATURES, GRAPHS, HEADS, OPS } from "./workloads.mjs";

const CHOICES = {
  graph: Object.keys(GRAPHS),
  ops: OPS,
  features: [...FEATURES, HEADS].map(String),
  peers: PEERS.map(({ name }) => name),
};

/** Each filter comes back as a list: what was given, else its default, else every choice. */
export function readOptions(defaults) {
  const given = { samples: "7", timeout: "120", ...defaults };
  const names = [...Object.keys(CHOICES), "out", "samples", "timeout"];
  const { values } = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: "string" }])) });
  const options = { ...given, ...values };
  for (const [name, known] of Object.entries(CHOICES)) {
    options[name] = options[name]?.split(",") ?? known;
    const unknown = options[name].find((choice) => !known.includes(choice));
    if (unknown !== undefined) throw new Error(`--${name} ${unknown}: expected one of ${known.join(", ")}`);
  }
  return { ...options, features: options.features.map(Number) };
}

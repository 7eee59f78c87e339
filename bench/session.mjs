// Times peers against each other, interleaved, and collects the results.
import { cpus, loadavg } from "node:os";
import { serve } from "../tests/support/browser.mjs";
import { failure, Lane } from "./lane.mjs";

function median(list) {
  const sorted = list.toSorted((a, b) => a - b),
    half = (sorted.length - 1) / 2;
  return (sorted[Math.floor(half)] + sorted[Math.ceil(half)]) / 2;
}

async function measure(spec, lanes, samples, raceOf) {
  const entries = [];
  for (const lane of lanes) {
    const { row, resample } = await lane.choose(spec, raceOf(lane.name)).catch((error) => ({ row: failure(error) }));
    entries.push({ lane, resample, row: { ...spec, peer: lane.name, ...row } });
  }
  const timed = entries.filter(({ resample }) => resample);
  const step = async ({ lane, row }, action) => {
    if (row.status === "ok") Object.assign(row, await action(lane, row).catch(failure));
  };

  // One sample per peer per round; each round starts at a different peer.
  for (let round = 0; round < samples; round++) {
    for (const k of timed.keys()) {
      await step(timed[(k + round) % timed.length], async (lane, row) => ({
        samples: [...(row.samples ?? []), await lane.call("time")],
      }));
    }
  }
  // The last result is checked too: a data race may not show on the first run.
  for (const entry of timed) {
    await step(entry, async (lane, row) => {
      const error = await lane.call("verify");
      return error ? { status: "wrong", error, ms: undefined } : { ms: median(row.samples) };
    });
  }
  for (const lane of lanes) if (lane.browser) await lane.call("dispose").catch(() => {});
  return entries.map(({ row }) => row);
}

function print({ graph, op, F }, rows) {
  console.error(`\n${graph} ${op} F=${F}`);
  for (const { peer, status, ms, overMs, way = "", error = "" } of rows) {
    const result = { ok: `${ms?.toFixed(3)} ms`, slower: `> ${overMs?.toFixed(0)} ms` }[status] ?? status;
    console.error(`  ${peer.padEnd(12)} ${result.padStart(13)}  ${way === "default" ? "" : way} ${error}`);
  }
}

/**
 * Calls `body(time, report)`, and resolves to the report. `time(spec, peers, raceOf?)` measures one case and adds its
 * rows to the report; `raceOf(peer)` gives the Race that a peer is in, if any.
 */
export async function withSession({ samples, timeout }, body) {
  const server = await serve({ isolated: true });
  const report = { cpu: cpus()[0]?.model, cores: cpus().length, loadAtStart: loadavg()[0], peers: {}, results: [] };
  const lanes = new Map();

  async function time(spec, peers, raceOf = () => undefined) {
    for (const name of peers) if (!lanes.has(name)) lanes.set(name, new Lane(name, server.url, timeout * 1000));
    const rows = await measure(
      spec,
      peers.map((name) => lanes.get(name)),
      Number(samples),
      raceOf,
    );
    for (const name of peers) report.peers[name] = lanes.get(name).facts;
    report.results.push(...rows);
    print(spec, rows);
  }

  try {
    await body(time, report);
    return report;
  } finally {
    for (const lane of lanes.values()) await lane.close();
    server.close();
  }
}

// npm run bench:train [-- MODEL_PATTERN [PEER_PATTERN]]   A training step on one thread, against its forward pass and against the peers.
// Exits 1 on a miss. Each contestant has a browser of its own, and they take turns.
import { launch, serve } from "../../tests/support/browser.mjs";
import { watchMemory } from "../memory.mjs";
import { MODELS } from "./workload.mjs";

const MOST_FORWARD_PASSES = 3.5;
const LEAST_SPEED_UP = 2;
const PEERS = ["tfjs-wasm-1t", "jax-wasm"];
const ROUNDS = 7;
/** A contestant that takes longer than this for a step is timed once, and one that takes `PATIENCE_MS` is given up. */
const SLOW_MS = 10_000;
const PATIENCE_MS = 60_000;

async function prepare([contestant, model]) {
  const [{ CONTESTANTS }, { makeTraining }] = await Promise.all([
    import("/bench/train/peers.mjs"),
    import("/bench/train/workload.mjs"),
  ]);
  globalThis.job = await CONTESTANTS[contestant](makeTraining(model));
}

/** Repeats a call for 100 ms or more. */
async function sample(call) {
  const [start, results] = [performance.now(), []];
  while (results.length === 0 || performance.now() < start + 100) results.push(await job[call]());
  return { ms: (performance.now() - start) / results.length, results };
}

async function open(url, name, model) {
  const browser = await launch();
  const page = await browser.newPage();
  await page.addInitScript(watchMemory);
  await page.goto(url);
  await page.evaluate(prepare, [name, model]);
  const side = { name, browser, page, losses: [], times: { forward: [], step: [] } };
  side.time = async (call) => {
    const timer = setTimeout(() => browser.close(), PATIENCE_MS);
    const start = Date.now();
    try {
      const { ms, results } = await page.evaluate(sample, call);
      side.times[call].push(ms);
      if (call === "forward") side.nextLoss = await page.evaluate(() => job.forwardLoss());
      else side.losses.push(...results);
      if (call === "step" && side.nextLoss !== undefined && !(Math.abs(results[0] - side.nextLoss) < 1e-3)) {
        throw new Error(`the forward pass has a loss of ${side.nextLoss}, and the step ${results[0]}`);
      }
    } catch (error) {
      if (Date.now() - start >= PATIENCE_MS) side.overMs = PATIENCE_MS;
      else side.error = error.message.split("\n")[0];
    } finally {
      clearTimeout(timer);
    }
  };
  return side;
}

/** Of all but the first sample, which warms up. */
const median = ([, ...times]) => times.toSorted((a, b) => a - b)[(times.length - 1) >> 1];

let misses = 0;
function judge(isMet, text) {
  if (!isMet) misses++;
  console.log(`${isMet ? "ok  " : "MISS"} ${text}`);
}

function report(model, [own, ...peers], [forwardPeak, stepPeak]) {
  if (own.error) throw new Error(`${model}: ${own.error}`);
  const [forward, step] = [median(own.times.forward), median(own.times.step)];
  const times = `${step.toFixed(1)} ms against ${forward.toFixed(1)}; peak ${stepPeak} MB against ${forwardPeak}`;
  judge(
    step <= MOST_FORWARD_PASSES * forward,
    `${model}: a step is ${(step / forward).toFixed(2)} forward passes (at most ${MOST_FORWARD_PASSES}): ${times}`,
  );
  for (const { name, error, overMs, losses, times } of peers) {
    // The second loss depends on the first step's gradients.
    const agrees = losses.slice(0, 2).every((loss, i) => Math.abs(loss - own.losses[i]) < 1e-3);
    const ms = overMs ?? median(times.step);
    if (error || !agrees)
      judge(
        false,
        `${model}: ${name} ${error ?? `has the losses ${losses.slice(0, 2)}, not ${own.losses.slice(0, 2)}`}`,
      );
    else
      judge(
        ms >= LEAST_SPEED_UP * step,
        `${model}: ${overMs ? "over " : ""}${(ms / step).toFixed(2)}x ${name} (at least ${LEAST_SPEED_UP}x), ${ms.toFixed(1)} ms`,
      );
  }
}

const [modelPattern, peerPattern] = [2, 3].map((at) => new RegExp(process.argv[at] ?? ""));
// Without the isolation headers there is no shared memory, so everyone has one thread.
const server = await serve();
for (const model of Object.keys(MODELS).filter((name) => modelPattern.test(name))) {
  const sides = [];
  for (const name of ["strew", ...PEERS.filter((peer) => model.startsWith("gcn") && peerPattern.test(peer))]) {
    sides.push(await open(server.url, name, model));
  }
  const [[own], peaks] = [sides, []];
  for (let round = 0; round <= ROUNDS; round++) {
    for (const call of ["forward", "step"]) {
      await own.time(call);
      if (round === (call === "step" ? ROUNDS : 0))
        peaks.push(await own.page.evaluate(() => Math.round(globalThis.peaks().wasm / 1e6)));
    }
    for (const peer of sides.slice(1)) {
      if (!peer.error && !peer.overMs && !(peer.times.step[1] > SLOW_MS)) await peer.time("step");
    }
  }
  report(model, sides, peaks);
  for (const { browser } of sides) await browser.close();
}
server.close();
process.exitCode = misses > 0 ? 1 : 0;

// Results are marked and held back while they are stale, and exports are of what is shown.
import assert from "node:assert/strict";
import { readSafetensors } from "strew/nn";
import { assertClose, column, EXACT, run } from "./page.mjs";
import * as plain from "./plain.mjs";

async function assertStale({ page }, faded) {
  await page.locator(".stale .stale-mark").waitFor();
  await page.waitForFunction((selector) => getComputedStyle(document.querySelector(selector)).opacity < 0.5, faded);
  const exports = await page.getByRole("button", { name: /^(?:Copy|Download)/ }).all();
  assert.ok(exports.length > 0);
  for (const button of exports) assert.ok(await button.isDisabled());
}

async function pageRankOfTwins(demo) {
  const nodes = ["Ann", "Ann", "Bob"].map((name, i) => ({ id: `n${i}`, name }));
  const arcs = [0, 1, 2, 0].map((from, e) => ({ from, to: [1, 2, 0, 2][e], weight: 1 }));
  const links = arcs.map(({ from, to }) => ({ source: `n${from}`, target: `n${to}` }));
  await demo.show("Many rounds");
  await demo.choose("PageRank");
  await demo.open("twins.json", JSON.stringify({ directed: true, nodes, links }));
  const rows = await demo.download();
  assert.deepEqual(
    rows.map(({ node, id }) => ({ id, name: node })),
    nodes,
  );
  const start = [1 / 3, 1 / 3, 1 / 3];
  assertClose(
    column(rows, "rank"),
    plain.repeat(300, (x) => plain.pagerank(arcs, x), start),
    EXACT,
  );
  assertClose(
    run(await demo.copy("Copy with data"))
      .match(/0\.\d+/g)
      .map(Number),
    start,
    EXACT,
  );
}

async function downloadDuringPlay(demo) {
  await demo.show("Live training");
  await demo.page.getByRole("button", { name: "Play" }).click();
  await demo.page.locator(".step", { hasText: /Step (?:[3-9]|\d\d)/ }).waitFor();
  const first = readSafetensors(await demo.save("Weights"));
  await demo.settled();
  assert.equal(await demo.text(".play"), "Play");
  assert.deepEqual(readSafetensors(await demo.save("Weights")), first);
}

async function slowWeights(demo) {
  await demo.show("A trained model");
  const before = await demo.download();
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  await demo.page.context().route(/gat.*safetensors/, (route) => arrived.then(() => route.continue()));
  await demo.page.getByRole("radio", { name: "GAT" }).check();
  await assertStale(demo, ".score");
  arrive();
  await demo.settled();
  assert.equal(await demo.page.locator(".stale").count(), 0);
  assert.notDeepEqual(await demo.download(), before);
}

async function wrongLane(demo) {
  // Only the plain contestant's attention calls Math.exp.
  await demo.page.context().route(/race\.worker/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `Math.exp = () => 1;${await response.text()}` });
  });
  await demo.show("Race");
  await demo.select("Edges", "10,000");
  await demo.select("Features", "4");
  await demo.press("Start the race");
  assert.match(await demo.copy("Copy results"), /do not agree.*WebAssembly \(Attention\)/);
  assert.match(await demo.text(".race-chart"), /do not agree/);
  assert.doesNotMatch(await demo.text(".race-chart"), /results agree/);
  await demo.select("Features", "32");
  await assertStale(demo, ".race-chart");
}

async function slowCloud(demo) {
  await demo.show("Point cloud");
  // The next request never reaches the worker.
  await demo.page.evaluate(() => {
    Worker.prototype.postMessage = () => undefined;
  });
  await demo.page.getByLabel("Neighbours, k").fill("3");
  await assertStale(demo, ".cloud-report");
}

export async function tellsTheTruth(demo) {
  for (const check of [pageRankOfTwins, downloadDuringPlay, slowWeights, wrongLane, slowCloud]) await check(demo);
}

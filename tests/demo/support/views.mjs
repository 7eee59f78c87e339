// Every view's numbers against a plain computation. There is a test file for each back end.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { readSafetensors } from "strew/nn";
import { assertClose, column, EXACT, SHOWN, useDemo } from "./page.mjs";
import * as plain from "./plain.mjs";
import { requireFromDemo, WWW } from "./source.mjs";

// Directed and weighted, with a loop, a repeated edge, a node that only sends and one that only receives.
const NAMES = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine"];
const ARCS = [
  [0, 1, 2],
  [2, 1, 0.5],
  [3, 1, 1.25],
  [1, 2, 3],
  [2, 3, 1],
  [2, 3, 0.75],
  [3, 3, 4],
  [3, 4, 1.5],
  [4, 5, 2],
  [5, 1, 0.25],
  [5, 6, 1],
].map(([from, to, weight]) => ({ from, to, weight }));
const FILE = ["from,to,weight", ...ARCS.map(({ from, to, weight }) => [NAMES[from], NAMES[to], weight])].join("\n");
const KNOWN = requireFromDemo("./model/labelled.json");
const RULES = { sum: "Sum", mean: "Mean", max: "Max", gcn: "GCN", attention: "Attention" };

async function checkRound(demo, rule, arcs, node) {
  await demo.choose(RULES[rule]);
  const rows = await demo.download();
  const x = column(rows, "feature");
  const expected = plain.oneRound(rule, arcs, x);
  const { messages, result } = expected[node];
  assertClose(column(rows, rule), column(expected, "result"), EXACT);
  assertClose(
    await demo.numbers("td.gather"),
    messages.map(({ from }) => x[from]),
    SHOWN,
  );
  assertClose(await demo.numbers("td.message"), column(messages, "value"), SHOWN);
  assertClose(await demo.numbers(".result"), [result], SHOWN);
  if (rule === "max") {
    const winner = messages.find(({ value }) => value === result);
    assert.match(await demo.text("tr.wins"), new RegExp(`^${NAMES[winner.from]}`));
    assert.equal(await demo.page.locator(".message-edges .winner").count(), 1);
  }
}

async function oneRound(demo) {
  await demo.open("trees.csv", FILE);
  await demo.select("Node", "birch");
  for (const rule of Object.keys(RULES)) await checkRound(demo, rule, ARCS, 1);

  await demo.select("Node", "ash");
  await checkRound(demo, "mean", ARCS, 0);

  await demo.page.getByLabel("Directed").uncheck();
  await demo.page.getByLabel("Use weights").uncheck();
  await demo.select("Node", "elm");
  await demo.press("New numbers");
  await checkRound(demo, "gcn", plain.bothWays(ARCS.map(({ from, to }) => ({ from, to }))), 3);
}

async function manyRounds(demo) {
  const scrub = (round) => demo.page.getByRole("slider").fill(String(round));
  await demo.show("Many rounds");
  await demo.open("trees.csv", FILE);

  await demo.press("Clear");
  assert.deepEqual(await demo.numbers(".standings td:last-child"), [0, 0, 0, NAMES.length]);
  const paint = new Map([
    [0, "A"],
    [4, "C"],
  ]);
  for (const [node, label] of paint) {
    await demo.select("Node", NAMES[node]);
    await demo.choose(label);
    await demo.press("Paint node");
  }
  for (const round of [1, 6]) {
    await scrub(round);
    const expected = plain.spread(ARCS, NAMES.length, paint, round);
    const tally = ["A", "B", "C", ""].map((name) => expected.filter(({ label }) => label === name).length);
    const rows = await demo.download();
    assert.deepEqual(
      rows.map(({ label }) => label),
      expected.map(({ label }) => label),
    );
    assertClose(column(rows, "strength"), column(expected, "strength"), EXACT);
    assert.deepEqual(await demo.numbers(".standings td:last-child"), tally);
    assert.deepEqual(await demo.numbers(".measure"), [NAMES.length - tally[3]]);
  }

  await demo.choose("PageRank");
  await scrub(12);
  const ranks = plain.repeat(
    12,
    (x) => plain.pagerank(ARCS, x),
    NAMES.map(() => 1 / NAMES.length),
  );
  assertClose(column(await demo.download(), "after round 12"), ranks, EXACT);
  assertClose(await demo.numbers(".standings td:last-child"), ranks.toSorted((a, b) => b - a).slice(0, 5), SHOWN);
  assertClose(await demo.numbers(".readout"), [ranks[4]], SHOWN);

  await demo.choose("Over-smoothing");
  await scrub(0);
  const blurred = plain.repeat(4, (x) => plain.blur(ARCS, x), column(await demo.download(), "feature"));
  await scrub(4);
  assertClose(column(await demo.download(), "feature"), blurred, EXACT);
  assertClose(await demo.numbers(".measure"), [plain.deviation(blurred)], SHOWN);
}

async function checkModel(demo, model, ties, sides) {
  const weights = readSafetensors(readFileSync(`${WWW}model/${model}.safetensors`));
  const chances = plain.classify(model, weights, plain.bothWays(ties), sides.length, KNOWN);
  const predicted = chances.map(([first, second]) => (first > second ? "instructor" : "officer"));
  const rows = await demo.download();
  assert.deepEqual(
    rows.map((row) => row.predicted),
    predicted,
  );
  assertClose(
    column(rows, "probability"),
    chances.map((pair) => Math.max(...pair)),
    1e-3,
  );
  const right = predicted.filter((side, member) => side === sides[member]).length;
  assert.equal(await demo.text(".score"), `${right} of 34 right`);
  const [shown] = await demo.numbers(".readout");
  assert.ok(Math.abs(shown - 100 * Math.max(...chances[2])) <= 0.55, `member 3 shows ${shown}%`);
  return { right, shown };
}

async function trainedModel(demo) {
  const club = requireFromDemo("graphology-generators/social/karate-club")(requireFromDemo("graphology"));
  const ties = club.mapEdges((_edge, _attributes, from, to) => ({ from: Number(from), to: Number(to) }));
  const sides = club.mapNodes((_, attributes) => (attributes.club === "Mr. Hi" ? "instructor" : "officer"));
  await demo.show("A trained model");
  await demo.select("Member", "3");
  for (const model of ["gcn", "gat"]) {
    await demo.choose(model.toUpperCase());
    const whole = await checkModel(demo, model, ties, sides);
    assert.ok(whole.right >= 30, `${model} gets ${whole.right} right`);
    await demo.press("Cut the tie to 1");
    const cut = await checkModel(
      demo,
      model,
      ties.filter(({ from, to }) => from !== 0 || to !== 2),
      sides,
    );
    assert.notEqual(cut.shown, whole.shown);
    await demo.press("Restore 1 tie");
    // With no ties, nothing tells the 30 unknown members apart.
    const weights = readSafetensors(readFileSync(`${WWW}model/${model}.safetensors`));
    const alone = plain.classify(model, weights, [], sides.length, KNOWN);
    assert.equal(new Set(alone.filter((_, member) => !KNOWN.members.includes(member)).map(String)).size, 1);
  }
  assert.equal(await demo.page.locator(".embedding path.dot").count(), 3 * 34);
}

export function testViews(backend) {
  const visit = useDemo();
  test(`one round, on ${backend}`, () => visit({ backend }, oneRound));
  test(`many rounds, on ${backend}`, () => visit({ backend }, manyRounds));
  test(`a trained model, on ${backend}`, () => visit({ backend }, trainedModel));
}

// Live training, against a plain network that is run on the downloaded weights and inputs.
import assert from "node:assert/strict";
import { readSafetensors } from "strew/nn";
import { assertClose, column, run, SHOWN } from "./page.mjs";
import * as plain from "./plain.mjs";

// Two triangles with a bridge between them, a tail, and a name that a spreadsheet would run.
const NAMES = ["ash", "birch", "cedar", "elm", "fir", "oak", "=pine"];
const TIES = [
  [0, 1],
  [1, 2],
  [2, 0],
  [2, 3],
  [3, 4],
  [4, 5],
  [5, 3],
  [5, 6],
].map(([from, to]) => ({ from, to }));
const FILE = ["from,to", ...TIES.map(({ from, to }) => [NAMES[from], NAMES[to]])].join("\n");
const PAINT = new Map([
  [0, "A"],
  [4, "B"],
]);
const LABELS = ["A", "B", "C"];
const CONVS = {
  gcn: ["bias", "lin.weight"],
  sage: ["lin_l.bias", "lin_l.weight", "lin_r.weight"],
  gat: ["att_dst", "att_src", "bias", "lin.weight"],
};

function lossOf(chances) {
  return (
    -[...PAINT].reduce((sum, [node, label]) => sum + Math.log(chances[node][LABELS.indexOf(label)]), 0) / PAINT.size
  );
}

/** Checks all that the view shows and downloads, and gives the weights and the plain loss as a function of them. */
async function checkState(demo, model, ties) {
  const weights = readSafetensors(await demo.save("Weights"));
  const { x, edge_index: ends } = readSafetensors(await demo.save("Inputs"));
  const keys = [1, 2].flatMap((n) => CONVS[model].map((name) => `conv${n}.${name}`));
  assert.deepEqual(Object.keys(weights).sort(), [...keys, "head.bias", "head.weight"]);
  const arcs = plain.bothWays(ties);
  assert.deepEqual([...ends.data], [...column(arcs, "from"), ...column(arcs, "to")].map(BigInt));

  const features = NAMES.map((_, node) => [...x.data.subarray(16 * node, 16 * node + 16)]);
  const { places, chances } = plain.learned(model, weights, arcs, features);
  const predicted = chances.map((row) => LABELS[row.indexOf(Math.max(...row))]);
  assert.ok(!predicted.includes("C"), "a label that is not painted is predicted");
  const rows = await demo.download();
  assert.deepEqual(
    rows.map(({ node, predicted, painted }) => [node, predicted, painted]),
    NAMES.map((name, node) => [name.replace(/^=/, "'="), predicted[node], PAINT.get(node) ?? ""]),
  );
  assertClose(
    column(rows, "probability"),
    chances.map((row) => Math.max(...row)),
    1e-3,
  );
  // The places lie around 0, so they are compared on a scale that does not.
  assertClose(
    rows.flatMap((row) => [20 + Number(row.x), 20 + Number(row.y)]),
    places.flat().map((value) => 20 + value),
    1e-5,
  );
  assertClose(await demo.numbers(".measure"), [lossOf(chances)], SHOWN);
  assert.deepEqual(
    await demo.numbers(".standings td:last-child"),
    LABELS.map((label) => predicted.filter((each) => each === label).length),
  );
  const [percent] = await demo.numbers(".readout");
  assert.ok(Math.abs(percent - 100 * Math.max(...chances[2])) <= 0.55, `cedar shows ${percent}%`);
  return { weights, predicted, loss: () => lossOf(plain.learned(model, weights, arcs, features).chances) };
}

/** Adam's first step moves each weight by the learning rate, against its gradient. */
function checkFirstStep(before, after) {
  let checked = 0;
  for (const [name, { data }] of Object.entries(before.weights)) {
    for (let i = 0; i < Math.min(data.length, 4); i++) {
      const value = data[i];
      const lossAt = (moved) => {
        data[i] = moved;
        return before.loss();
      };
      const slope = (lossAt(value + 1e-3) - lossAt(value - 1e-3)) / 2e-3 + 0.001 * value;
      data[i] = value;
      if (Math.abs(slope) < 1e-3) continue;
      assertClose([after.weights[name].data[i] - value], [-0.003 * Math.sign(slope)], 1e-2);
      checked++;
    }
  }
  assert.ok(checked >= 10, `only ${checked} weights have a gradient`);
}

/** Checks a first step of each of `others` and of the GCN, and then trains the GCN on. */
export async function liveTraining(demo, others = []) {
  await demo.show("Live training");
  await demo.open("trees.csv", FILE);
  await demo.page.getByLabel("Directed").uncheck();
  await demo.press("Clear paint");
  assert.ok(await demo.page.getByRole("button", { name: "Play" }).isDisabled());
  for (const [node, label] of PAINT) {
    await demo.select("Node", NAMES[node]);
    await demo.choose(label);
    await demo.press("Paint node");
  }
  await demo.select("Node", "cedar");

  for (const model of [...others, "gcn"]) {
    await demo.choose(model.toUpperCase());
    const before = await checkState(demo, model, TIES);
    await demo.press("Step");
    assert.equal(await demo.text(".step"), "Step 1");
    const after = await checkState(demo, model, TIES);
    checkFirstStep(before, after);
    const printed = run(await demo.copy("Copy with data")).match(/\d\.\d+/g);
    assertClose(printed.map(Number), [before.loss(), after.loss()], 1e-3);
  }

  await demo.select("Learning rate", "0.01");
  await demo.page.getByRole("button", { name: "Play" }).click();
  await demo.page.locator(".step", { hasText: /Step (?:[3-9]\d|\d{3})/ }).waitFor();
  await demo.press("Pause");
  const trained = await checkState(demo, "gcn", TIES);
  assert.ok(trained.loss() < 0.2, `the loss is ${trained.loss()}`);
  assert.equal(trained.predicted.join(""), "AAABBBB");

  await demo.choose("Cut edges");
  await demo.press("Cut the edge to elm");
  const cut = await checkState(demo, "gcn", TIES.toSpliced(3, 1));
  assert.deepEqual(cut.weights, trained.weights);
  await demo.press("Restore 1 edge");
  assertClose(await demo.numbers(".measure"), [trained.loss()], SHOWN);
  await demo.press("Reset");
  assert.equal(await demo.text(".step"), "Step 0");
}

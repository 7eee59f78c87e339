// A reader with a calculator gets One round's weights from what the page shows.
import assert from "node:assert/strict";
import { assertClose, SHOWN } from "./page.mjs";

// The hub has a loop of its own, and "a" and "b" get one of weight 1.
const FILE = "from,to,weight\na,hub,2\nb,hub,0.5\nhub,hub,4\nhub,a,3\nb,a,1";

export async function addsUp(demo) {
  const weights = () => demo.numbers("td .weight");
  await demo.open("hub.csv", FILE);
  await demo.select("Node", "hub");
  await demo.choose("GCN");
  assert.deepEqual(
    [await demo.numbers("td.of-edge"), await demo.numbers("td.of-degree")],
    [
      [2, 0.5, 4],
      [5, 1, 6.5],
    ],
  );
  assertClose(await weights(), [2 / Math.sqrt(5 * 6.5), 0.5 / Math.sqrt(6.5), 4 / 6.5], SHOWN);
  assert.match(await demo.text(".weighing"), /hub is 6.5, so the weight from a is 2 ÷ √\(5 × 6.5\) = 0.351/);
  const overflow = await demo.page.locator(".working .scroll").evaluate((box) => box.scrollWidth - box.clientWidth);
  assert.equal(overflow, 0);

  await demo.page.getByLabel("Use weights").uncheck();
  await demo.settled();
  assert.deepEqual([await demo.numbers("td.of-edge"), await demo.numbers("td.of-degree")], [[], [3, 1, 3]]);

  await demo.choose("Attention");
  const gathered = await demo.numbers("td.gather");
  const scores = gathered.map((value) => (value - gathered[2]) / (value < gathered[2] ? 10 : 2));
  const total = scores.reduce((sum, score) => sum + Math.exp(score), 0);
  assertClose(await demo.numbers("td.of-score"), scores, SHOWN);
  assertClose(
    await weights(),
    scores.map((score) => Math.exp(score) / total),
    SHOWN,
  );
  assertClose([Number((await demo.text(".weighing")).match(/adds up to ([\d.]+)/)[1])], [total], SHOWN);
}

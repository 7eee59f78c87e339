// Choosing nodes and edges by pointer and by keyboard, and what is in sight meanwhile.
import assert from "node:assert/strict";
import { requireFromDemo } from "./source.mjs";

/** The box on the screen of each element that matches, with its text. */
function boxesOf({ page }, selector) {
  return page.locator(selector).evaluateAll((elements) =>
    elements.map((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const text = element.parentElement.textContent;
      return { left, right, top, bottom, x: (left + right) / 2, y: (top + bottom) / 2, text };
    }),
  );
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

async function tagsApart(demo) {
  await demo.choose("GCN");
  const tags = await boxesOf(demo, ".tokens rect");
  assert.equal(tags.length, 7);
  for (const tag of tags) assert.equal(tags.filter((other) => overlap(tag, other)).length, 1, tag.text);
}

/** The picture and each control fit on the screen together. */
async function inSight(demo, ...controls) {
  const picture = await demo.page.getByRole("application").boundingBox();
  for (const name of controls) {
    const { y, height } = await demo.page.getByLabel(name, { exact: true }).boundingBox();
    const span = Math.max(y + height, picture.y + picture.height) - Math.min(y, picture.y);
    assert.ok(span <= demo.page.viewportSize().height - 100, `${name} and the picture span ${span} pixels`);
  }
}

/** Clicks the middle of each of the `members`' ties, unless a node is there. */
async function clickTies(demo, members) {
  const club = requireFromDemo("graphology-generators/social/karate-club")(requireFromDemo("graphology"));
  const ties = club.mapEdges((_edge, _attributes, from, to) => [Number(from) + 1, Number(to) + 1]);
  await demo.page.getByRole("application").scrollIntoViewIfNeeded();
  const nodes = await boxesOf(demo, ".node .backing");
  const at = (member) => nodes.find(({ text }) => text === String(member));
  let clicked = 0;
  for (const [a, b] of ties.filter((tie) => !members || tie.some((member) => members.includes(member)))) {
    const [x, y] = [(at(a).x + at(b).x) / 2, (at(a).y + at(b).y) / 2];
    if (nodes.some((node) => Math.hypot(node.x - x, node.y - y) <= node.right - node.x + 3)) continue;
    await demo.page.mouse.click(x, y);
    const cuts = await boxesOf(demo, ".cut .gap");
    assert.ok(cuts.length === 1 && Math.hypot(cuts[0].x - x, cuts[0].y - y) < 0.1, `a click on ${a}–${b} missed it`);
    await demo.page.mouse.click(x, y);
    clicked++;
  }
  assert.ok(clicked >= (members ? 5 : 55), `only ${clicked} ties were clicked`);
}

export async function everyTie(demo) {
  await demo.show("A trained model");
  await clickTies(demo);
}

async function flights(demo) {
  const { page } = demo;
  const node = () => page.getByLabel("Node", { exact: true }).locator("option:checked").innerText();
  const picture = page.getByRole("application");
  await demo.select("Graph", "US flights, 2008");
  await demo.choose("Cut edges");
  await demo.select("Node", "DEN");
  await picture.scrollIntoViewIfNeeded();
  const [denver] = await boxesOf(demo, ".node .picked");
  await picture.press("ArrowLeft");
  assert.notEqual(await node(), "DEN");
  await page.mouse.click(denver.x, denver.y);
  assert.deepEqual([await node(), await page.locator(".cut").count()], ["DEN", 0]);

  const more = page.getByRole("button", { name: /show more/ });
  const total = Number((await more.innerText()).match(/of (\d+)/)[1]);
  const offered = new Set();
  do {
    for (const name of await page.locator(".friends [aria-pressed]").allInnerTexts()) offered.add(name);
    await more.press("Enter");
  } while (!(await more.innerText()).startsWith("1–"));
  assert.ok(total > 200 && offered.size === total, `${offered.size} of ${total} edges can be cut by keyboard`);

  for (const _ of [1, 2, 3, 4]) await page.getByRole("button", { name: "Zoom in" }).click();
  for (let presses = 0; presses < 25; presses++) await picture.press("ArrowUp");
  const [[frame], [ring]] = [await boxesOf(demo, ".viewport"), await boxesOf(demo, ".node .picked")];
  assert.ok(ring.x > frame.left && ring.x < frame.right && ring.y > frame.top && ring.y < frame.bottom);
}

export async function picks(demo) {
  await tagsApart(demo);
  await inSight(demo, "Aggregation", "Step", "Node");
  await demo.show("Many rounds");
  await inSight(demo, "Process", "Round", "Label to paint", "Node");
  await demo.show("A trained model");
  await inSight(demo, "Model", "Member", "Friendships");
  await clickTies(demo, [21, 33]);
  await demo.show("Live training");
  await inSight(demo, "Model", "Learning rate", "Tool", "Node");
  await flights(demo);
}

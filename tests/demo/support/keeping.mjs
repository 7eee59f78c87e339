// What the user has done outlasts a look at another view.
import assert from "node:assert/strict";

async function paintAndTrain(demo) {
  await demo.show("Live training");
  await demo.select("Node", "Cosette");
  await demo.press("Paint node");
  await demo.select("Learning rate", "0.03");
  await demo.choose("Cut edges");
  await demo.press("Cut the edge to Marius");
  for (const _ of [1, 2]) await demo.press("Step");
}

export async function keepsWork(demo) {
  const { page } = demo;
  const weightsBox = page.getByLabel("Use weights");
  /** The words and the choices. */
  const state = () =>
    page.locator(".stage").evaluate((stage) => ({
      text: stage.textContent,
      inputs: [...stage.querySelectorAll("input, select")].map(({ value, checked }) => [value, checked]),
    }));
  const work = {
    "Live training": () => paintAndTrain(demo),
    "Many rounds": async () => {
      await demo.press("Paint node");
      await page.getByRole("slider").fill("4");
    },
    "One round": () => demo.press("New numbers"),
    "A trained model": async () => {
      await demo.choose("GAT");
      await demo.press("Cut the tie to 1");
    },
    Race: () => demo.select("Edges", "10,000"),
  };
  await demo.select("Graph", "Les Misérables");
  const left = new Map();
  for (const [view, act] of Object.entries(work)) {
    await demo.show(view);
    await act();
    await demo.settled();
    left.set(view, await state());
    assert.equal(await weightsBox.count(), Number(view === "One round"), view);
  }
  await demo.show("One round");
  for (const on of [false, true]) await weightsBox.setChecked(on);
  for (const [view, before] of left) {
    await demo.show(view);
    assert.deepEqual(await state(), before, view);
  }
  assert.match(left.get("Live training").text, /Restore 1 edge.*Step 2.*3 ringed nodes/s);

  await demo.select("Back end", "Auto");
  assert.doesNotMatch(page.url(), /backend/);
  await demo.select("Back end", "WebAssembly");
  await demo.select("Graph", "Karate club");
  await demo.show("Live training");
  assert.match(await demo.text(".transport"), /Step 0.*2 ringed nodes/s);
  await page.reload();
  await demo.settled();
  assert.match(page.url(), /\?(?:graph=karate&backend=wasm|backend=wasm&graph=karate)#training$/);
  assert.match(await demo.status(), /^34 nodes/);
  assert.equal(await page.getByLabel("Back end").inputValue(), "wasm");
}

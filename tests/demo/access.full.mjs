import assert from "node:assert/strict";
import { test } from "node:test";
import { useDemo, VIEWS, WIDTHS } from "./support/page.mjs";
import { everyTie } from "./support/picking.mjs";
import { requireFromDemo } from "./support/source.mjs";

const visit = useDemo();

async function audit({ page }, where) {
  const faults = await page.evaluate(async () => {
    const { violations } = await globalThis.axe.run({ resultTypes: ["violations"] });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join("; ")}`);
  });
  assert.deepEqual(faults, [], where);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${where} is ${overflow} pixels too wide`);
}

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 390],
]) {
  test(`axe finds no serious fault, and nothing overflows: ${colorScheme}, ${width} pixels`, () =>
    visit({ colorScheme, viewport: { width, height: 900 } }, async (demo) => {
      await demo.page.evaluate(requireFromDemo("axe-core").source);
      for (const view of VIEWS) {
        await demo.show(view);
        await audit(demo, view);
      }
      await demo.select("Edges", "10,000");
      await demo.press("Start the race");
      await demo.open("broken.csv", "source,target,weight\na,b,heavy");
      await demo.page.locator(".race-chart").waitFor();
      await audit(demo, "results and a refusal");
      await demo.open("unclear.csv", "Trade\nExporter,Importer,2023,Remark\nUSA,China,3,\nChina,Japan,4,rough");
      await demo.page.getByRole("dialog").waitFor();
      await audit(demo, "the preview");
    }));
}

for (const width of WIDTHS) test(`a click on any tie cuts that tie, at ${width} px`, () => visit({ width }, everyTie));

test("the keyboard picks and paints nodes, and the back end can be switched", () =>
  visit({ backend: "wasm" }, async (demo) => {
    const picked = () => demo.page.getByLabel("Node", { exact: true }).inputValue();
    await demo.show("Many rounds");
    const first = await picked();
    await demo.page.getByRole("application").focus();
    for (const key of ["ArrowRight", "ArrowDown"]) await demo.page.keyboard.press(key);
    assert.notEqual(await picked(), first);
    await demo.page.keyboard.press("Enter");
    await demo.settled();
    assert.equal(await demo.text(".readout"), "label C, strength 1");

    await demo.select("Back end", "WebGPU");
    assert.equal(await demo.text(".badge strong"), "WebGPU");
    assert.equal(await demo.text(".readout"), "label C, strength 1");
  }));

test("the keyboard alone paints, cuts and trains", () =>
  visit({ backend: "wasm" }, async (demo) => {
    const { keyboard } = demo.page;
    const tabTo = async (target) => {
      for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
        assert.ok(presses < 60, "Tab does not reach it");
        await keyboard.press("Tab");
      }
    };
    const press = async (target, ...keys) => {
      await tabTo(target);
      for (const key of keys) await keyboard.press(key);
      await demo.settled();
    };
    const button = (name) => demo.page.getByRole("button", { name }).first();
    await press(demo.page.getByRole("link", { name: "Live training" }), "Enter");
    await press(demo.page.getByRole("application"), "ArrowLeft", "Enter");
    assert.match(await demo.text(".transport"), /3 ringed nodes/);
    await press(button("Step"), "Enter");
    assert.equal(await demo.text(".step"), "Step 1");
    await press(demo.page.getByRole("radio", { name: "C", exact: true }), "ArrowRight");
    await press(button("Cut the edge"), "Space");
    assert.equal(await demo.page.locator(".ties .cut").count(), 1);
  }));

test("the page opens running, unless motion is to be reduced", async () => {
  await visit({ reducedMotion: "no-preference" }, async (demo) => {
    await demo.page.locator(".tokens.message").waitFor({ state: "attached" });
    await demo.press("Pause");
    await demo.show("Many rounds");
    await demo.page.locator(".round", { hasText: /Round [1-9]/ }).waitFor();
  });
  await visit({ reducedMotion: "reduce" }, async (demo) => {
    assert.equal(await demo.text(".play"), "Play");
    await demo.choose("1 Gather");
    assert.equal(await demo.page.evaluate(() => document.getAnimations().length), 0);
  });
});

// A static host with no isolation headers, and a browser with no WebGPU adapter.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useDemo } from "./support/page.mjs";

const visit = useDemo({ isolated: false, flags: ["--disable-gpu", "--disable-features=WebGPUService"] });

test("the page falls back to one wasm thread, and says why", () =>
  visit({}, async (demo) => {
    const before = await demo.numbers(".result");
    for (const choice of ["Auto", "WebGPU"]) {
      await demo.select("Back end", choice);
      assert.equal(await demo.text(".badge"), "WebAssembly SIMD, 1 thread");
      assert.match(await demo.text(".reasons"), /Not on WebGPU: .+ Threads are unavailable: .*COOP/);
      assert.deepEqual(await demo.numbers(".result"), before);
    }

    await demo.show("Race");
    await demo.select("Edges", "10,000");
    await demo.press("Start the race");
    await demo.page.locator(".race-chart").waitFor();
    const timed = await demo.page.locator(".heat:first-of-type li:has(.bar) strong").allInnerTexts();
    assert.deepEqual(timed, ["Plain JavaScript", "WebAssembly"]);
    assert.match(await demo.text(".race-chart"), /Not timed: Threads are unavailable/);
  }));

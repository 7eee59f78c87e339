import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, EXACT, useDemo } from "./support/page.mjs";
import { loadSource } from "./support/source.mjs";

const visit = useDemo();

test("the plain contestant sums its neighbours", () => {
  const problem = loadSource("race/problem.ts").generate({ numEdges: 500, width: 8 });
  const { src, dst, x, width } = problem;
  const expected = Array(x.length).fill(0);
  src.forEach((from, e) => {
    for (let k = 0; k < width; k++) expected[dst[e] * width + k] += x[from * width + k];
  });
  assertClose(loadSource("race/plain.ts").preparePlain(problem)(), expected, EXACT);
});

test("a wrong, short or NaN result fails the check", () => {
  const { largestDifference, TOLERANCE } = loadSource("race/results.ts");
  const passes = (...actual) => largestDifference(Float32Array.from(actual), Float32Array.of(1, 200)) <= TOLERANCE;
  assert.deepEqual(
    [passes(1, 200.001), passes(1, 201), passes(1), passes(Number.NaN, 200)],
    [true, false, false, false],
  );
});

test("a race can be cancelled, and the next times every back end", () =>
  visit({}, async (demo) => {
    await demo.show("Race");
    await demo.select("Edges", "10,000,000");
    await demo.press("Start the race");
    await demo.page.getByRole("progressbar").waitFor();
    await demo.press("Cancel");
    assert.equal(await demo.page.getByRole("progressbar").count(), 0);

    await demo.select("Edges", "10,000");
    await demo.press("Start the race");
    const markdown = await demo.copy("Copy results");
    assert.match(markdown, /1,000 nodes, 10,000 edges, 16 features/);
    assert.match(await demo.text(".race-chart"), /The timed results agree/);

    const rows = markdown
      .match(/^\|.*/gm)
      .slice(2)
      .map((line) => line.slice(2).split(" | "));
    const timed = Object.fromEntries(rows.filter((row) => /^[\d.,]+ ms$/.test(row[2])));
    const { cores, vendor, description } = await demo.page.evaluate(async () => {
      const { info } = await navigator.gpu.requestAdapter();
      return { cores: navigator.hardwareConcurrency, vendor: info.vendor, description: info.description };
    });
    const threads = cores > 1 ? ["WebAssembly threads"] : [];
    assert.deepEqual(Object.keys(timed), ["Plain JavaScript", "WebAssembly", ...threads, "WebGPU"], markdown);
    assert.ok(timed.WebGPU.includes(description || vendor), markdown);
    assert.equal(await demo.page.locator(".race-chart .bar").count(), Object.keys(timed).length);
  }));

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, EXACT, run, useDemo } from "./support/page.mjs";
import { attended } from "./support/plain.mjs";
import { loadSource } from "./support/source.mjs";

const visit = useDemo();

test("the plain contestant does each task", () => {
  const problem = loadSource("race/problem.ts").generate({ numEdges: 500, width: 8 });
  const { src, dst, x, rows, source, target, width } = problem;
  const { preparePlain } = loadSource("race/plain.ts");
  const arcs = Array.from(src, (from, e) => ({ from, to: dst[e] }));
  const tasks = {
    sum: [arcs, x],
    attention: [attended(arcs, [...source], ({ from, to }) => source[from] + target[to]), x],
    scatter: [arcs.map(({ to }, e) => ({ from: e, to })), rows],
  };
  for (const [task, [sent, values]] of Object.entries(tasks)) {
    const expected = Array(x.length).fill(0);
    for (const { from, to, weight = 1 } of sent) {
      for (let k = 0; k < width; k++) expected[to * width + k] += weight * values[from * width + k];
    }
    const call = preparePlain(problem, task);
    call();
    assertClose(call(), expected, EXACT);
  }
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

    const { cores, vendor, userAgent } = await demo.page.evaluate(async () => {
      const { info } = await navigator.gpu.requestAdapter();
      return { cores: navigator.hardwareConcurrency, vendor: info.vendor, userAgent: navigator.userAgent };
    });
    assert.ok(markdown.match(/Adapter: .*/)[0].includes(vendor), markdown);
    assert.ok(markdown.match(/Browser: .*/)[0].includes(userAgent), markdown);

    const contestants = ["Plain JavaScript", "WebAssembly", ...(cores > 1 ? ["WebAssembly threads"] : []), "WebGPU"];
    const tables = markdown.split("\n\n").slice(2);
    assert.deepEqual(
      tables.map((table) => [table.match(/[A-Z][\w ]+\w/)[0], ...table.match(/(?<=^\| )[\w ]+(?= \|.*\d ms \|)/gm)]),
      ["Neighbour sum", "Attention", "Scatter with a new index"].map((task) => [task, ...contestants]),
      markdown,
    );
    assert.equal(await demo.page.locator(".race-chart .bar").count(), 3 * contestants.length);
    // The means of a sum over ten edges, of a weighted mean, and of a sum over ten rows, all of numbers around 0.5.
    assertClose(
      run(await demo.copy("Copy with data"))
        .trim()
        .split("\n")
        .map(Number),
      [5, 0.5, 5],
      0.05,
    );
  }));

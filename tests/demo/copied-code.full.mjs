// Live training, the point cloud and the race run their copied code in their own tests.
import { test } from "node:test";
import { assertClose, column, EXACT, run, useDemo } from "./support/page.mjs";

const visit = useDemo();

test("the copied code runs, and prints the page's results", () =>
  visit({}, async (demo) => {
    await demo.open("roads.csv", "source,target,weight\na,b,2\nb,c,0.5\nc,a,1\na,c,3");
    const printed = async () =>
      run(await demo.copy("Copy with data"))
        .match(/\[.*\]/s)[0]
        .match(/[\d.]+(?:e-\d+)?/g)
        .map(Number);
    await demo.choose("GCN");
    assertClose(await printed(), column(await demo.download(), "gcn"), EXACT);

    await demo.show("Many rounds");
    await demo.page.getByRole("slider").fill("3");
    const strongest = (rows) => [0, 4, 8].map((at) => Math.max(...rows.slice(at, at + 4)));
    assertClose(strongest(await printed()), column(await demo.download(), "strength"), EXACT);
    for (const [process, title] of [
      ["PageRank", "after round 3"],
      ["Over-smoothing", "feature"],
    ]) {
      await demo.choose(process);
      assertClose(await printed(), column(await demo.download(), title), EXACT);
    }

    await demo.show("A trained model");
    const chances = await printed();
    const shown = column(await demo.download(), "probability");
    assertClose(
      shown.map((_, member) => Math.max(chances[2 * member], chances[2 * member + 1])),
      shown,
      EXACT,
    );
  }));

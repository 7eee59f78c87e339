import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { useDemo, VIEWS, WIDTHS } from "./support/page.mjs";

const visit = useDemo();

/** Drops a file of `size` bytes that starts with `text`. */
function drop({ name, text, size = text.length }) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text, new Uint8Array(size - text.length)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}

test("every view takes a file and says what was read", () =>
  visit({}, async (demo) => {
    assert.match(await demo.status(), /^15 nodes, 20 edges.*Breiger/);
    for (const [i, view] of VIEWS.entries()) {
      await demo.show(view);
      await demo.open("ring.csv", `To;From\n${"a;b\n".repeat(i + 1)}b;c`);
      assert.match(await demo.status(), new RegExp(`^3 nodes, ${i + 2} edges in ring.csv.*From → To`));
    }
  }));

test("the built-in graphs load", () =>
  visit({}, async (demo) => {
    const counts = {
      "Karate club": /^34 nodes, 78 edges.*Zachary/,
      "Les Misérables": /^77 nodes, 254 edges.*Knuth/,
      "US flights, 2008": /^305 nodes, 5,366 edges.*Bureau/,
    };
    for (const [title, expected] of Object.entries(counts)) {
      await demo.select("Graph", title);
      assert.match(await demo.status(), expected);
    }
  }));

test("a refused file leaves the graph, and its columns can be corrected", () =>
  visit({}, async (demo) => {
    const alert = () => demo.page.getByRole("alert").innerText();
    await demo.page.evaluate(drop, { name: "huge.csv", text: "a,b\n", size: 200_000_001 });
    assert.match(await alert(), /huge.csv.*the limit is 200 MB/);

    await demo.page.evaluate(drop, { name: "trips.csv", text: "from,to,via,cost\na,b,x,1\nb,c,x,free\nc,d,x,2" });
    await demo.settled();
    assert.match(await alert(), /Line 3: the weight “free” is not a number/);
    assert.match(await demo.status(), /^15 nodes, 20 edges/);

    await demo.select("Weight", "None");
    assert.match(await demo.status(), /^4 nodes, 3 edges.*from → to; not used: via, cost/);
    await demo.select("Target", "via");
    assert.match(await demo.status(), /^4 nodes, 3 edges.*from → via/);
    assert.equal(await demo.page.getByRole("alert").count(), 0);
  }));

test("a file in doubt is previewed, and shown only once it is confirmed", () =>
  visit({}, async (demo) => {
    const dialog = demo.page.getByRole("dialog");
    const verdict = () => dialog.locator('.verdict[aria-busy="false"] p').innerText();
    const file = "Exporter,<i id=tilt>Importer</i>,2023\nUSA,China,3\nChina,Japan,4\nJapan,USA,1";
    await demo.open("trade.csv", file);
    assert.match(await dialog.innerText(), /Line 1 could be a header or an edge.*<i id=tilt>Importer<\/i>/s);
    assert.equal(await verdict(), "This gives 3 nodes and 3 edges.");
    await demo.page.keyboard.press("Escape");
    await dialog.waitFor({ state: "detached" });
    assert.match(await demo.status(), /^15 nodes, 20 edges/);

    await demo.open("trade.csv", file);
    await demo.page.keyboard.press("Enter");
    await demo.settled();
    assert.match(await demo.status(), /^3 nodes, 3 edges.*Exporter → .*weights from 2023/);

    await demo.press("Preview…");
    await dialog.getByLabel("Header row").uncheck();
    await demo.select("Direction", "Both ways");
    assert.equal(await verdict(), "This gives 5 nodes and 4 edges.");
    await demo.select("Weight", "column 1");
    assert.match(await verdict(), /Line 1: the weight “Exporter” is not a number/);
    assert.ok(await dialog.getByRole("button", { name: "Confirm" }).isDisabled());
    await demo.select("Weight", "None");
    await demo.press("Confirm");
    assert.match(await demo.status(), /^5 nodes, 4 edges/);
    assert.equal(await demo.page.getByLabel("Directed").isChecked(), false);
  }));

test("the preview takes the encoding of a file that is not UTF-8", () =>
  visit({}, async (demo) => {
    const dialog = demo.page.getByRole("dialog");
    await demo.open("excel.csv", Buffer.from("from;to\r\nZoé;hub\r\nZoë;hub\r\n", "latin1"));
    assert.match(await dialog.innerText(), /Line 2 has a letter that is not UTF-8.*choose the file's encoding/);
    await demo.select("Encoding", "Western European");
    await demo.select("Separator", "Semicolons");
    await demo.press("Confirm");
    assert.match(await demo.status(), /^3 nodes, 2 edges/);
    assert.deepEqual(await demo.page.locator(".working tbody th").allInnerTexts(), ["Zoé", "Zoë"]);
  }));

for (const width of WIDTHS) {
  test(`awkward files are read, or lead to the choice that reads them, at ${width} px`, () =>
    visit({ width }, async (demo) => {
      const open = (name) => demo.open(name, readFileSync(new URL(`awkward-files/${name}`, import.meta.url)));
      const confirms = async (question, status) => {
        assert.match(await demo.text("dialog"), question);
        await demo.press("Confirm");
        assert.match(await demo.status(), status);
      };
      await open("value-and-weight.graphml");
      assert.match(await demo.status(), /^3 nodes, 2 edges.*weights from weight; not used: value/);
      await open("lines.jsonl");
      assert.match(await demo.status(), /^4 nodes, 3 edges/);
      await open("edge-index-rows.csv");
      await confirms(/edge_index/, /^6 nodes, 8 edges/);
      await open("percent-name.csv");
      await confirms(/Line 2 could be an edge or a comment/, /^3 nodes, 3 edges/);
      await open("no-manager.csv");
      await confirms(/Line 2: the target is missing/, /^4 nodes, 3 edges.*Skipped 1 row with no edge/);

      await open("mistyped-weight.csv");
      assert.match(await demo.text(".fault"), /Line 6: the weight “6x”/);
      await demo.press("Preview…");
      await demo.page.getByLabel("Skip rows that are no edge").check();
      await demo.settled();
      await confirms(/3 nodes and 5 edges/, /weights from column 3/);

      await demo.open("cities.json", Buffer.from('[["\xd2\xe2\xe5\xf0\xfc", "\xce\xec\xf1\xea"]]', "latin1"));
      assert.match(await demo.text(".fault"), /not UTF-8: choose the file's encoding/);
      await demo.select("Encoding", "Cyrillic");
      assert.match(await demo.text(".panel"), /Омск.*Тверь/s);
    }));
}

test("names stay text, on the page and in the CSV file", () =>
  visit({}, async (demo) => {
    const names = ["<b id=bold>x</b>", "__proto__", "=1+1", "constructor", "Zoë’s €"];
    const text = names.map((name) => `${name},hub`).join("\r");

    await demo.open("names.csv", Buffer.from(`\ufeff${text}`, "utf16le"));
    assert.deepEqual(await demo.page.locator(".working tbody th").allInnerTexts(), names);
    assert.equal(await demo.page.locator("#bold").count(), 0);
    const saved = (await demo.download()).map(({ node }) => node);
    assert.deepEqual(saved, [names[0], "hub", "__proto__", "'=1+1", "constructor", "Zoë’s €"]);
  }));

test("a large graph is computed whole and drawn in part", () =>
  visit({}, async (demo) => {
    const [nodes, edges] = [600, 60_000];
    const arcs = Array.from({ length: edges }, (_, e) => [e % nodes, (e * 7 + Math.floor(e / nodes) ** 2) % nodes]);
    await demo.open("large.txt", arcs.map((arc) => arc.join(" ")).join("\n"));
    assert.match(await demo.status(), /^600 nodes, 60,000 edges.*drawn in part/);
    const rows = new Map((await demo.download()).map((row) => [Number(row.node), row]));
    const sums = Array(nodes).fill(0);
    for (const [from, to] of arcs) sums[to] += Number(rows.get(from).feature);
    assert.deepEqual(
      sums.map((_, node) => Number(rows.get(node).sum)),
      sums,
    );
    await demo.page.getByLabel("Node", { exact: true }).fill("599");
    await demo.settled();
    assert.deepEqual(await demo.numbers(".result"), [sums[599]]);
  }));

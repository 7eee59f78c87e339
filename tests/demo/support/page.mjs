// Drives the built demo as a visitor would. It is served below a base path, as on a project's pages.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { after, before } from "node:test";
import { launch, serve } from "../../support/browser.mjs";
import { requireFromDemo, WWW } from "./source.mjs";

const Papa = requireFromDemo("papaparse");

export const BACKENDS = { wasm: "WebAssembly", webgpu: "WebGPU" };
export const WIDTHS = [1280, 390];
export const VIEWS = [
  "One round",
  "Many rounds",
  "Live training",
  "Your model",
  "A trained model",
  "Point cloud",
  "Race",
];

class Demo {
  constructor(page) {
    this.page = page;
  }

  /** Waits until the graph is drawn, and the numbers shown are the ones asked for. */
  async settled() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await this.page.waitForFunction(
      () =>
        document.querySelector('.stage[aria-busy="false"]') &&
        !document.querySelector('.activity progress, dialog [aria-busy="true"]'),
    );
  }

  async show(view) {
    await this.page.getByRole("link", { name: view }).click();
    await this.page.locator("[aria-current]", { hasText: view }).waitFor();
    await this.settled();
  }

  async choose(name) {
    await this.page.getByRole("radio", { name, exact: true }).check();
    await this.settled();
  }

  async select(label, option) {
    await this.page.getByLabel(label, { exact: true }).selectOption({ label: option });
    await this.settled();
  }

  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
    await this.settled();
  }

  async open(name, content) {
    await this.page.locator('input[type="file"]').setInputFiles({ name, mimeType: "", buffer: Buffer.from(content) });
    await this.settled();
  }

  /** Drops files, given as {name: bytes}, on the page. */
  async drop(files) {
    const plain = Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]);
    await this.page.evaluate((given) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of given) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, plain);
  }

  text(selector) {
    return this.page.locator(selector).innerText();
  }

  status() {
    return this.page.getByRole("status").innerText();
  }

  /** The last number in each element that matches. */
  async numbers(selector) {
    const texts = await this.page.locator(selector).allInnerTexts();
    return texts.map((text) =>
      Number(
        text
          .replaceAll(",", "")
          .match(/-?[\d.]+(?:e[+-]\d+)?/g)
          ?.at(-1),
      ),
    );
  }

  /** The bytes of the file that a button downloads. */
  async save(name) {
    const started = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name }).click();
    return readFile(await (await started).path());
  }

  /** The rows of the view's CSV file, keyed by its header. */
  async download() {
    const text = (await this.save(/as CSV/)).toString();
    return Papa.parse(text, { header: true, skipEmptyLines: true }).data;
  }

  async copy(name) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page.getByRole("button", { name }).click();
    await this.page.getByText("Copied").first().waitFor();
    // "Copied" may still stand from the last time.
    for (let tries = 0; tries < 500; tries++) {
      const text = await this.page.evaluate(() => navigator.clipboard.readText());
      if (text) return text;
    }
    assert.fail("Nothing reached the clipboard");
  }
}

/**
 * Starts a server and a browser for a test file, and returns `visit(options, body)`. A visit fails on any console
 * error, any request outside the demo's folder, and any back end but the one named.
 */
export function useDemo({ isolated = true, flags } = {}) {
  let server;
  let browser;
  before(async () => {
    server = await serve({ mounts: { demo: `${WWW}dist` }, isolated });
    browser = await launch(flags);
  });
  after(async () => {
    await browser?.close();
    server?.close();
  });

  return async ({ backend, width = 1280, ...options }, body) => {
    const base = `${server.url}demo/`;
    const context = await browser.newContext({
      viewport: { width, height: 844 },
      reducedMotion: "reduce",
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const faults = [];
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("request", (request) => request.url().startsWith(base) || faults.push(`fetched ${request.url()}`));
    try {
      const demo = new Demo(await context.newPage());
      // A software adapter on a busy machine takes this long to compile and run the point cloud's kernels.
      demo.page.setDefaultTimeout(150_000);
      await demo.page.goto(backend ? `${base}?backend=${backend}` : base);
      await demo.settled();
      if (backend) assert.equal(await demo.text(".badge strong"), BACKENDS[backend]);
      await body(demo);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  };
}

/** What a program prints, run as a user of the package would. */
export function run(input) {
  return execFileSync(process.execPath, ["--input-type=module"], { input, cwd: WWW, encoding: "utf8" });
}

export function column(rows, title) {
  return rows.map((row) => Number(row[title]));
}

/** For numbers in a CSV file. */
export const EXACT = 1e-4;
/** For numbers on the page, which have three digits. */
export const SHOWN = 6e-3;

export function assertClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  expected.forEach((value, i) => {
    const close = Math.abs(actual[i] - value) <= tolerance * Math.abs(value) + 1e-7;
    assert.ok(close, `number ${i} is ${actual[i]}, not ${value}`);
  });
}

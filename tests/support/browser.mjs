// A static server on 127.0.0.1, and a headless Chromium to load it.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { ROOT } from "../../scripts/lib/paths.mjs";
import { ensureChromium } from "../../scripts/tools/system.mjs";

const QUIET = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
const BLANK_PAGE = '<!doctype html><link rel="icon" href="data:,">';

/**
 * Serves `root` (the repository) at `/`, and each of `mounts` ({name: folder}) at `/name/`. A folder's address gives
 * its index.html; `/` without one is a blank page.
 * - `isolated` adds the two headers that allow shared memory.
 * - `headers` is an object of more headers, or a function from a path to one. They override the defaults.
 *
 * Resolves to `url` (which ends in a slash), `requests` (the paths asked for so far) and `close`.
 */
export async function serve({ root = ROOT, mounts = {}, isolated = false, headers = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    requests.push(pathname);
    const path = pathname.endsWith("/") ? `${pathname}index.html` : pathname;
    const [, first, ...rest] = path.split("/");
    const file = Object.hasOwn(mounts, first) ? join(mounts[first], ...rest) : join(root, path);
    const body = await readFile(file).catch(() => (pathname === "/" ? BLANK_PAGE : null));
    const all = {
      "Content-Type": TYPES[extname(file)] ?? "application/octet-stream",
      ...(isolated && ISOLATION),
      ...(typeof headers === "function" ? headers(pathname) : headers),
    };
    for (const [name, value] of Object.entries(all)) response.setHeader(name, value);
    response.writeHead(body === null ? 404 : 200).end(body);
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** With no GPU, the default flag gives WebGPU on SwiftShader. Override with CHROMIUM (a path) and CHROMIUM_FLAGS. */
export async function launch(flags = (process.env.CHROMIUM_FLAGS ?? "--enable-unsafe-webgpu").split(" ")) {
  return chromium.launch({ executablePath: await ensureChromium(), args: [...QUIET, ...flags] });
}

/**
 * Opens `/` of a new server in a new browser, resolves to what `body(page, {url, requests, browser})` does, and closes
 * both. Besides the options of `serve`, takes `flags` for `launch`, and `init`: a function to run before any script.
 */
export async function withPage({ flags, init, ...options }, body) {
  const server = await serve(options);
  let browser;
  try {
    browser = await launch(flags);
    const page = await browser.newPage();
    if (init) await page.addInitScript(init);
    await page.goto(server.url);
    return await body(page, { url: server.url, requests: server.requests, browser });
  } finally {
    await browser?.close();
    server.close();
  }
}

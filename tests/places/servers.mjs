// Opens what a bundler built or serves.
import { attempt } from "../../scripts/lib/process.mjs";
import { withPage } from "../support/browser.mjs";
import { assertRunsInPage } from "./project.mjs";

/** Serves `root` twice: as it is, for one thread, and with the isolation headers, for two. */
export async function assertSiteRuns(root) {
  for (const isolated of [false, true]) {
    await withPage({ root, isolated }, (page) => assertRunsInPage(page, isolated ? 2 : 1));
  }
}

/** Starts a server that prints its address, calls `body(url)`, stops it, and resolves to all that it printed. */
export async function withServer([command, args], options, body) {
  const stop = new AbortController();
  let ended;
  const address = new Promise((resolve, reject) => {
    let printed = "";
    function write(text) {
      printed += text;
      const [url] = printed.match(/http:\/\/127\.0\.0\.1:\d+(?=\D)/) ?? [];
      if (url) resolve(`${url}/`);
    }
    ended = attempt(command, args, {
      ...options,
      env: { NO_COLOR: "1", ...options.env },
      show: { write },
      signal: stop.signal,
    });
    ended.then(({ output }) => reject(new Error(`the server stopped:\n${output}`)));
  });
  try {
    await body(await address);
  } finally {
    stop.abort();
  }
  return (await ended).output;
}

export const assertRunsAt = (url, threads) =>
  withPage({}, async (page) => {
    await page.goto(url);
    await assertRunsInPage(page, threads);
  });

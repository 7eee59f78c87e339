// Runs a module in a headless Firefox. Playwright drives only its own build, so the page reports to the server instead.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { attempt } from "../../scripts/lib/process.mjs";
import { ensureFirefox, ensureVulkan } from "../../scripts/tools/system.mjs";
import { serve } from "./browser.mjs";

const PREFERENCES = {
  // With no names resolved and no proxy, Firefox's own background requests go nowhere.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "dom.max_script_run_time": 0,
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
};

const pageFor = (module, args) => `<!doctype html><script type="module">
  const outcome = await import(${JSON.stringify(module)})
    .then((module) => module.default(...${JSON.stringify(args)}))
    .then((value) => ({ value }), (error) => ({ error: String(error) }));
  fetch("/outcome/" + encodeURIComponent(JSON.stringify(outcome)));
</script>`;

/**
 * Resolves to what the default export of `module`, a path in the repository, gives for `args` on an isolated page. That
 * must be short, and JSON. With no GPU, the adapter is Mesa's lavapipe.
 */
export async function runInFirefox(module, ...args) {
  await ensureVulkan();
  const [firefox, profile] = [await ensureFirefox(), mkdtempSync(join(tmpdir(), "strew-"))];
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, "user.js"), lines.join(""));
  writeFileSync(join(profile, "index.html"), pageFor(module, args));
  const [server, stop] = [await serve({ isolated: true, mounts: { page: profile } }), new AbortController()];
  const flags = ["--headless", "--no-remote", "--profile", profile, `${server.url}page/`];
  const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(300_000)]);
  let ended;
  attempt(firefox, flags, { show: null, signal, env: { HOME: profile } }).then((result) => {
    ended = result;
  });
  try {
    for (; !ended; await setTimeout(100)) {
      const report = server.requests.find((path) => path.startsWith("/outcome/"));
      if (!report) continue;
      const { value, error } = JSON.parse(decodeURIComponent(report.slice("/outcome/".length)));
      if (error) throw new Error(`in Firefox: ${error}`);
      return value;
    }
    throw new Error(`Firefox stopped before the page reported:\n${ended.output}`);
  } finally {
    stop.abort();
    server.close();
    // Firefox goes on writing to its profile for a moment.
    await setTimeout(1000);
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

// SvelteKit with its Node adapter, which bundles development dependencies into the server and copies none of their files.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { packageBin, run } from "../../scripts/lib/process.mjs";
import { assertProbed, makeProject } from "./project.mjs";
import { assertRunsAt, withServer } from "./servers.mjs";

// SvelteKit 3 needs a later Node than strew does.
const KIT = ["@sveltejs/kit@2.70.4", "@sveltejs/adapter-node@5.5.8", "@sveltejs/vite-plugin-svelte@7.4.0"];
const project = await makeProject({ tools: [...KIT, "svelte@5.63.0", "vite@8.4.5", "--save-dev"] });
cpSync(join(project, "svelte"), project, { recursive: true });
const options = { cwd: project, show: null, env: { HOST: "127.0.0.1", PORT: "0" } };

test("SvelteKit: a route on the server, with threads, and a page in the browser", { timeout: 600_000 }, async () => {
  await run(...packageBin("vite", "vite", ["build"], project), options);
  await withServer([process.execPath, ["build"]], options, async (url) => {
    const response = await fetch(`${url}server`);
    assert.equal(response.status, 200);
    assertProbed(await response.json(), { threads: 2 });
    await assertRunsAt(`${url}client`, 1);
  });
});

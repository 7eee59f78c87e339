// Next.js with no configuration, on each of its bundlers: a route on the server and a component in the browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { packageBin, run } from "../../scripts/lib/process.mjs";
import { assertProbed, makeProject } from "./project.mjs";
import { assertRunsAt, withServer } from "./servers.mjs";

const project = await makeProject({ tools: ["next@16.5.3", "react@19.3.1", "react-dom@19.3.1"] });
const options = { cwd: join(project, "next"), show: null, env: { NEXT_TELEMETRY_DISABLED: "1", NO_COLOR: "1" } };
const next = (...args) => packageBin("next", "next", args, project);

for (const bundler of ["turbopack", "webpack"]) {
  test(`Next.js with ${bundler}`, { timeout: 600_000 }, async () => {
    const { output } = await run(...next("build", `--${bundler}`), options);
    assert.doesNotMatch(output, /warning|node:|not found/i);
    await withServer(next("start", "--hostname", "127.0.0.1", "--port", "0"), options, async (url) => {
      const response = await fetch(`${url}server`);
      assert.equal(response.status, 200);
      const outcome = await response.json();
      assert.ok([1, 2].includes(outcome.threads));
      assertProbed(outcome, { threads: outcome.threads });
      await assertRunsAt(`${url}client`, 1);
    });
  });
}

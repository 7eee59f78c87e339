// The packed tarball, in Node, Deno and Bun.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attempt, run } from "../../scripts/lib/process.mjs";
import { ensureBun } from "../../scripts/tools/conda.mjs";
import { runDeno } from "../support/deno.mjs";
import { assertProbed, assertRunsInNode, makeProject } from "./project.mjs";

const project = await makeProject();

test("Node runs it on threads, prints no warning, and exits by itself", () => assertRunsInNode(project));

test("Deno runs it, and exits by itself", async () => {
  const { stdout } = await runDeno("print.js", [], { cwd: project, signal: AbortSignal.timeout(60_000) });
  const outcome = JSON.parse(stdout);
  assert.ok([1, 2].includes(outcome.threads));
  assertProbed(outcome, { threads: outcome.threads });
});

test("Bun runs it on threads, and exits by itself", async () => {
  const bun = await ensureBun();
  const options = { cwd: project, show: null, env: { DO_NOT_TRACK: "1" }, signal: AbortSignal.timeout(60_000) };
  assertProbed(JSON.parse((await run(bun, ["--no-install", "print.js"], options)).output), { threads: 2 });
});

test("in Node, a missing .wasm is an error that gives its place and points to locateFile", async () => {
  const broken = await makeProject();
  for (const name of ["strew.wasm", "strew-threads.wasm"]) rmSync(join(broken, "node_modules/strew/dist", name));
  const { code, output } = await attempt(process.execPath, ["print.js"], { cwd: broken, show: null });
  assert.equal(code, 1);
  assert.match(output, /StrewError.*node_modules.strew.dist.strew(-threads)?\.wasm.*locateFile/);
});

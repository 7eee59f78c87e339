// An install from a git URL, which has no dist/ and so must build. It takes the last commit, not the working tree.
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../scripts/lib/paths.mjs";
import { run } from "../../scripts/lib/process.mjs";
import { assertRunsInNode, makeProject } from "./project.mjs";

test("a git URL builds on install", { timeout: 1_200_000 }, async () => {
  const { stdout: commit } = await run("git", ["rev-parse", "HEAD"], { show: null });
  await assertRunsInNode(await makeProject({ strew: `git+${pathToFileURL(ROOT)}#${commit.trim()}` }));
});

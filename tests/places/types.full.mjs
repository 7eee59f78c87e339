// The published types in a strict project, and the package as two linters of packages see it.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/paths.mjs";
import { packageBin, run } from "../../scripts/lib/process.mjs";
import { makeProject, pack } from "./project.mjs";

const tarball = await pack();
const project = await makeProject({ strew: tarball });
cpSync(new URL("types", import.meta.url), project, { recursive: true });

const quietly = { show: null };

function compile(file, options) {
  const strict = { strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false, noEmit: true };
  const compilerOptions = { ...strict, target: "es2022", lib: ["es2022"], types: [], ...options };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files: [file] }));
  return run(...packageBin("typescript", "tsc", ["--project", project]), quietly);
}

test("nodenext resolution, with no WebGPU typings", () => compile("plain.ts", { module: "nodenext" }));

test("bundler resolution, with no WebGPU typings", () =>
  compile("plain.ts", { module: "esnext", moduleResolution: "bundler" }));

test("layers and training", () => compile("learning.ts", { module: "nodenext" }));

test("with WebGPU typings", () =>
  compile("webgpu.ts", {
    module: "nodenext",
    lib: ["es2022", "esnext.disposable", "dom"],
    types: [inRoot("node_modules/@webgpu/types")],
  }));

test("publint is clean", () => run(...packageBin("publint", "publint", ["run", tarball, "--strict"]), quietly));

test("Are the Types Wrong is clean", () =>
  run(...packageBin("@arethetypeswrong/cli", "attw", [tarball, "--no-definitely-typed"]), quietly));

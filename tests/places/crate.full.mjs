// The packaged crate, as a dependency of a crate outside the checkout.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/paths.mjs";
import { run } from "../../scripts/lib/process.mjs";
import { ensureRust, WASM_TARGET } from "../../scripts/tools/rust.mjs";
import { scratchFolder } from "./project.mjs";

const MANIFEST = `
[package]
name = "outside"
edition = "2024"

[lib]
crate-type = ["cdylib"]

[dependencies]
strew = { path = "strew" }
pollster = "0.4"
`;

const LIBRARY = `
#[unsafe(no_mangle)]
pub extern "C" fn mean_of_second(a: f32, b: f32) -> f32 {
    let options = strew::ScatterOptions::default().reduce(strew::Reduce::Mean);
    let means = strew::Engine::cpu().scatter(&[a, 9.0, b], &[1, 0, 1], options).unwrap();
    pollster::block_on(means.read::<f32>()).unwrap()[1]
}
`;

await ensureRust();
const [project, target] = [scratchFolder(), inRoot("target", "outside")];
const cargo = (cwd, ...args) => run("cargo", args, { cwd, show: null, env: { CARGO_TARGET_DIR: target } });
const [, program] = readFileSync(inRoot("docs", "rust.md"), "utf8").match(/^```rust\r?\n(.*?)^```/ms);
const [, version] = readFileSync(inRoot("Cargo.toml"), "utf8").match(/^version = "(.+)"/m);

// This also builds what it has packed, which it leaves unpacked.
await cargo(inRoot(), "package", "--allow-dirty");
cpSync(join(target, "package", `strew-${version}`), join(project, "strew"), { recursive: true });
mkdirSync(join(project, "src"));
for (const [file, text] of [
  ["Cargo.toml", MANIFEST],
  ["src/main.rs", program],
  ["src/lib.rs", LIBRARY],
]) {
  writeFileSync(join(project, file), text);
}
// The same versions as the checkout has, so that a new release of a dependency cannot fail this test.
cpSync(inRoot("Cargo.lock"), join(project, "Cargo.lock"));

test("the program in docs/rust.md prints its line", async () => {
  assert.equal((await cargo(project, "run", "--quiet")).stdout.trim(), "[5.0, 6.0, 0.0, 0.0, 2.0, 3.0]");
});

test("a wasm32 build runs with no JavaScript, and has none of strew's exports", async () => {
  await cargo(project, "build", "--lib", "--target", WASM_TARGET);
  const module = await WebAssembly.compile(readFileSync(join(target, WASM_TARGET, "debug", "outside.wasm")));
  const functions = WebAssembly.Module.exports(module).filter(({ kind }) => kind === "function");
  assert.deepEqual([WebAssembly.Module.imports(module), functions.map(({ name }) => name)], [[], ["mean_of_second"]]);
  assert.equal(new WebAssembly.Instance(module).exports.mean_of_second(1, 4), 2.5);
});

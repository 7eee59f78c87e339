// Compiles the crate to one of its .wasm files, with wasm-bindgen's glue in build/NAME/.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { inRoot } from "../lib/paths.mjs";
import { packageBin, run } from "../lib/process.mjs";
import { sysroot, WASM_TARGET } from "../tools/rust.mjs";

/** wasm-opt ignores `#[inline(never)]`. Inside its large caller, a matrix product's inner loop runs short of registers. */
const KEPT_APART = "--no-inline=*multiply_tile*";
/** A large function that is inlined into its one caller gains no speed, and compresses worse. */
const FEW_INLINED = "--one-caller-inline-max-function-size=60";
const LAST_PASSES = ["--reorder-functions-by-name", "--strip-debug", "--strip-producers"];
const WASM_FEATURES = [
  "simd",
  "bulk-memory",
  "nontrapping-float-to-int",
  "sign-ext",
  "mutable-globals",
  "reference-types",
  "multivalue",
];
const BINDGEN_FLAGS = ["--target", "web", "--omit-default-module-path", "--out-name", "strew"];
/** A worker sets its own, and an engine puts it back after an exception. */
const EXPORT_STACK_POINTER = "-Clink-arg=--export=__stack_pointer";
const THREAD_EXPORTS = ["__wasm_init_tls", "__tls_size", "__tls_align", "__tls_base", "__heap_base"];

/** A panic's message names its file, which should not tell where the package was built. */
const shortPaths = () => [
  `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
  `--remap-path-prefix=${sysroot()}=rust`,
];

/** Most of the crate checks and plans. So LLVM inlines little by itself, and hot loops say `#[inline(always)]`. */
const LITTLE_INLINING = ["inline-threshold=10", "inlinehint-threshold=60", "inline-cold-callsite-threshold=0"].map(
  (option) => `-Cllvm-args=-${option}`,
);
/** Functions are sorted by name, and with their types in their names, those that are alike lie together. */
const FULL_NAMES = "-Csymbol-mangling-version=v0";

const PLAIN = {
  name: "plain",
  file: "strew.wasm",
  scripts: [],
  cargo: ["--features", "js"],
  rustc: [...LITTLE_INLINING, FULL_NAMES],
  passes: ["-O3"],
  features: WASM_FEATURES,
};

const THREADS = {
  ...PLAIN,
  name: "threads",
  file: "strew-threads.wasm",
  scripts: ["threads", "worker"],
  // The standard library ships without atomics, so it is compiled again. RUSTC_BOOTSTRAP lets a stable toolchain do that.
  cargo: ["--features", "js,threads", "-Zbuild-std=std,panic_abort"],
  env: { RUSTC_BOOTSTRAP: "1" },
  rustc: [
    ...PLAIN.rustc,
    "-Ctarget-feature=+simd128,+atomics,+bulk-memory",
    ...["--shared-memory", "--import-memory", `--max-memory=${2 ** 32}`].map((flag) => `-Clink-arg=${flag}`),
    ...THREAD_EXPORTS.map((name) => `-Clink-arg=--export=${name}`),
  ],
  features: [...WASM_FEATURES, "threads"],
};

const WEBGPU = {
  ...PLAIN,
  name: "webgpu",
  file: "strew-webgpu.wasm",
  scripts: ["webgpu"],
  // Its hot loops are shaders, so its Rust can be compiled for size.
  cargo: ["--features", "js,gpu", "--config", 'profile.release.package.strew.opt-level="z"'],
  rustc: [FULL_NAMES],
  passes: ["-Oz", "--flatten", "--rereloop", "-Oz"],
};

/** Each holds one back end, so that a page downloads only what it uses. `scripts` are the files of js/core that go with it. */
export const VARIANTS = [PLAIN, WEBGPU, THREADS];

async function compile({ name, cargo, rustc, env }) {
  const targetDir = inRoot("target", name);
  // Flags given this way join those of .cargo/config.toml, which RUSTFLAGS would replace.
  const config = `target.${WASM_TARGET}.rustflags=${JSON.stringify([...rustc, ...shortPaths()])}`;
  const args = ["--release", "--lib", "--target", WASM_TARGET, "--target-dir", targetDir, "--config", config];
  await run("cargo", ["rustc", "--crate-type", "cdylib", ...args, ...cargo, "--", EXPORT_STACK_POINTER], {
    env: { ...env, RUSTFLAGS: undefined, CARGO_ENCODED_RUSTFLAGS: undefined },
  });
  return join(targetDir, WASM_TARGET, "release", "strew.wasm");
}

/** Leaves the glue in `folder`, and the optimised file at `out`. */
async function finish(compiled, { features, passes }, folder, out) {
  const enabled = features.map((feature) => `--enable-${feature}`);
  await run("wasm-bindgen", [...BINDGEN_FLAGS, "--out-dir", folder, compiled]);
  const args = [
    join(folder, "strew_bg.wasm"),
    KEPT_APART,
    FEW_INLINED,
    ...passes,
    ...LAST_PASSES,
    ...enabled,
    "-o",
    out,
  ];
  await run(...packageBin("binaryen", "wasm-opt", args));
}

/** Resolves to the variant's file for dist/, as [name, contents]. */
export async function buildWasm(variant) {
  const compiled = await compile(variant);
  const folder = inRoot("build", variant.name);
  const [optimised, stamp] = [join(folder, "optimised.wasm"), join(folder, "stamp")];
  const hash = createHash("sha256");
  for (const file of [compiled, new URL(import.meta.url)]) {
    hash.update(await readFile(file));
  }
  const digest = hash.digest("hex");

  if (!existsSync(stamp) || (await readFile(stamp, "utf8")) !== digest) {
    await rm(stamp, { force: true });
    await finish(compiled, variant, folder, optimised);
    await writeFile(stamp, digest);
  }
  return [variant.file, await readFile(optimised)];
}

// Puts on PATH a Rust toolchain that can build for wasm32, and the programs that go with it.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inCache, inRoot } from "../lib/paths.mjs";
import { ask, attempt, Failure, prependToPath, run, say, which } from "../lib/process.mjs";
import { isCached, useConda } from "./conda.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";

const CONDA_RUST = ["rust=1.96.0", `rust-std-${WASM_TARGET}=1.96.0`, "rust-src=1.96.0"];
const RUSTUP_ADD = ["component", "add", `rust-std-${WASM_TARGET}`, "rust-src", "clippy", "rustfmt"];
const FIRST_BYTE_MS = 12_000;

export const sysroot = () => ask("rustc", ["--print", "sysroot"]);

/** As `rust-version` in Cargo.toml. */
const isNewEnough = () => Number(ask("rustc", ["--version"])?.split(".")[1]) >= 90;

/** The threaded build compiles the standard library, so it needs its source as well as the target. */
function canBuildWasm() {
  const root = sysroot();
  return isNewEnough() && [WASM_TARGET, "src"].every((part) => existsSync(join(root, "lib", "rustlib", part)));
}

function bytesIn(folder) {
  if (!existsSync(folder)) return 0;
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return readdirSync(folder).reduce((total, name) => total + sizeOf(name), 0);
}

/** Behind some firewalls rustup waits for ever. It is stopped unless a download begins; a slow one is left to finish. */
async function tryRustup() {
  const home = which("rustup") && ask("rustup", ["show", "home"]);
  if (!home) return;
  say(`installing the ${WASM_TARGET} target and rust-src with rustup`);
  const downloads = join(home, "downloads");
  const before = bytesIn(downloads);
  const stop = new AbortController();
  const deadline = setTimeout(() => {
    say("rustup has downloaded nothing, so it is passed over");
    stop.abort();
  }, FIRST_BYTE_MS);
  const watch = setInterval(() => bytesIn(downloads) > before && clearTimeout(deadline), 50);
  await attempt("rustup", RUSTUP_ADD, { signal: stop.signal });
  clearTimeout(deadline);
  clearInterval(watch);
}

export async function ensureRust() {
  if (canBuildWasm()) return;
  if (!isCached(CONDA_RUST)) await tryRustup();
  if (!canBuildWasm()) await useConda(CONDA_RUST, `rustup update && rustup ${RUSTUP_ADD.join(" ")}`);
}

/** Puts a crate's `program` on PATH, building it into the cache unless `isUsable` finds it there or on PATH already. */
async function ensureCrate(crate, version, isUsable) {
  if (isUsable()) return;
  const root = inCache(`${crate}-${version}`);
  prependToPath(join(root, "bin"));
  if (isUsable()) return;
  say(`installing ${crate} ${version} into ${root}; this takes a few minutes, once`);
  const env = { CARGO_PROFILE_RELEASE_OPT_LEVEL: "1" };
  await run("cargo", ["install", crate, "--version", version, "--root", root, "--force"], { env });
  if (!isUsable()) throw new Failure(`${crate} does not run. Run: cargo install ${crate} --version ${version}`);
}

/** The command-line tool must have exactly the version of the library. */
export function ensureWasmBindgen() {
  const [, version] = readFileSync(inRoot("Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  return ensureCrate("wasm-bindgen-cli", version, () => ask("wasm-bindgen", ["--version"])?.split(" ")[1] === version);
}

/** conda-forge's build takes seconds to install, and cargo's takes minutes. */
export async function ensureWasmPack() {
  const version = "0.14.0";
  if (!which("wasm-pack")) {
    await useConda([`wasm-pack=${version}`], "cargo install wasm-pack").catch((error) => say(error.message));
  }
  await ensureCrate("wasm-pack", version, () => which("wasm-pack"));
  return which("wasm-pack");
}

// Programs from conda-forge, each set in a folder of its own in the tool cache.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inCache } from "../lib/paths.mjs";
import { ask, Failure, prependToPath, run, say, which } from "../lib/process.mjs";

const prefixOf = (packages) => inCache(packages[0].replace("=", "-"));
const markerOf = (packages) => join(prefixOf(packages), ".complete");

export const isCached = (packages) => existsSync(markerOf(packages));

/** Puts `packages` on PATH, installing them first if need be. `remedy` is the command to name if that cannot be done. */
export async function useConda(packages, remedy) {
  const prefix = prefixOf(packages);
  if (!isCached(packages)) {
    const installer = which("micromamba", "mamba", "conda");
    if (!installer) throw new Failure(`cannot install ${packages[0]} without micromamba or conda. Run: ${remedy}`);
    say(`installing ${packages.join(", ")} from conda-forge into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    await run(installer, ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
    writeFileSync(markerOf(packages), "");
  }
  prependToPath(join(prefix, "bin"), join(prefix, "Library", "bin"));
}

export async function ensureDeno() {
  if (!which("deno")) await useConda(["deno=2.8.0"], "npm install --global deno");
  return which("deno");
}

export async function ensureBun() {
  if (!which("bun")) await useConda(["bun=1.3.11"], "npm install --global bun");
  return which("bun");
}

/** Always the pinned version where one can be had, since each release formats a little differently. */
export async function ensureRuff() {
  const packages = ["ruff=0.16.9"];
  if (isCached(packages) || !which("ruff")) await useConda(packages, "pip install ruff==0.16.9");
  return which("ruff");
}

/** A Python with torch, PyG, safetensors and ONNX's tools: the one on PATH if it has them. The download is about 400 MB. */
export async function ensurePyg() {
  const isUsable = ask("python3", ["-c", "import onnxruntime, onnxscript, safetensors, torch_geometric"]) !== undefined;
  // A later torch cannot export with the onnxscript that conda-forge has.
  const packages = ["pytorch-cpu=2.9.1", "pytorch_geometric=2.7.0", "safetensors", "onnxscript=0.5.6", "onnxruntime"];
  if (!isUsable) await useConda(packages, "pip install torch torch_geometric safetensors onnx onnxscript onnxruntime");
  return which("python3");
}

// Installs a folder's npm dependencies when they differ from its lock file.
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT } from "../lib/paths.mjs";
import { npm, run, say } from "../lib/process.mjs";

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

function isInstalled(folder) {
  const { packages } = readJson(join(folder, "package-lock.json"));
  return Object.entries(packages).every(([path, { version, optional, link }]) => {
    if (!path.startsWith("node_modules/") || optional) return true;
    const manifest = join(folder, path, "package.json");
    return existsSync(manifest) && (link || readJson(manifest).version === version);
  });
}

export async function ensureDependencies(folder = ROOT) {
  if (isInstalled(folder)) return;
  say(`installing the npm dependencies of ${join(relative(ROOT, folder), "package.json")}`);
  await run(...npm("ci", "--include=dev", "--ignore-scripts", "--global=false", "--prefix", folder), { cwd: folder });
}

// Where the checkout and the per-user tool cache are.
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
export const inRoot = (...parts) => join(ROOT, ...parts);

function systemCache() {
  if (process.platform === "win32") return process.env.LOCALAPPDATA ?? join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Caches");
  return process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
}

export const inCache = (...parts) => resolve(process.env.STREW_CACHE ?? join(systemCache(), "strew"), ...parts);

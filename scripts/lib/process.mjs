// Finding and running other programs.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants, getPriority, setPriority } from "node:os";
import { basename, delimiter, join } from "node:path";
import { inRoot, ROOT } from "./paths.mjs";

/** A failure whose message is all that the user needs. */
export class Failure extends Error {}

/** Progress goes to stderr, because npm passes a lifecycle script's stdout on to `npm pack --json`. */
export const say = (message) => console.error(`strew: ${message}`);

/** Runs a script's body, and reports a Failure without a stack trace. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    say(error.message);
    process.exitCode = 1;
  }
}

/** The full path of the first of `names` on PATH. */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const endings = process.platform === "win32" ? [".exe", ".cmd", ".bat"] : [""];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find((file) => existsSync(file));
}

export function prependToPath(...folders) {
  process.env.PATH = [...folders, process.env.PATH].join(delimiter);
}

/** What a quick command prints, or undefined if it fails. */
export function ask(command, args) {
  const { status, stdout } = spawnSync(command, args, { cwd: ROOT, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * Runs a command and resolves to its exit code, its stdout, and its stdout and stderr together as `output`.
 * `show` is the stream that gets the output as it comes, or null. `isBackground` lowers the command's priority.
 */
export function attempt(command, args, { cwd = ROOT, env, show = process.stderr, signal, isBackground } = {}) {
  return new Promise((resolve) => {
    const child = spawn(command, args, {
      cwd,
      signal,
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    if (isBackground && child.pid)
      setPriority(child.pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
    const result = { code: 1, stdout: "", output: "" };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        if (stream === child.stdout) result.stdout += text;
        result.output += text;
        show?.write(text);
      });
    }
    child.on("error", (error) => resolve({ ...result, output: `${result.output}${error.message}` }));
    child.on("close", (code) => resolve({ ...result, code: code ?? 1 }));
  });
}

/** As `attempt`, but a non-zero exit is a Failure. */
export async function run(command, args, options = {}) {
  const result = await attempt(command, args, options);
  if (result.code === 0) return result;
  const unseen = options.show === null ? `\n${result.output}` : "";
  throw new Failure(`failed: ${[basename(command), ...args].join(" ")}${unseen}`);
}

/** The command line of npm. Windows cannot start npm.cmd without a shell, so npm's own script is preferred. */
export function npm(...args) {
  const script = process.env.npm_execpath;
  return script?.endsWith("npm-cli.js") ? [process.execPath, [script, ...args]] : ["npm", args];
}

/** The command line of the program `name` that the npm package `owner` provides. */
export function packageBin(owner, name, args, project = ROOT) {
  const folder = join(project, "node_modules", owner);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return [process.execPath, [join(folder, bin[name] ?? bin), ...args]];
}

/** The command line of one of this project's scripts. */
export const script = (file, ...args) => [process.execPath, [inRoot(file), ...args]];

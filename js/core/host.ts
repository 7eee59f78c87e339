// Node's built-in modules, reached in a way that no bundler follows.

interface NodeWorker {
  on(event: string, listener: (value: unknown) => void): void;
  postMessage(message: unknown): void;
  unref(): void;
  ref(): void;
  terminate(): void;
}

interface Builtins {
  fs: { existsSync(path: URL): boolean };
  "fs/promises": { readFile(path: string | URL): Promise<Uint8Array<ArrayBuffer>> };
  module: { createRequire(from: string): { resolve(id: string): string } };
  os: { availableParallelism(): number };
  process: { cwd(): string };
  worker_threads: {
    Worker: new (place: string | URL, options: { execArgv: string[] }) => NodeWorker;
    parentPort: {
      once(event: string, listener: (value: never) => void): void;
      postMessage(message: unknown): void;
    } | null;
  };
}

/** Undefined in a browser. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: string): Builtins[Name] } };
  return process?.getBuiltinModule?.(`node:${name}`);
}

/**
 * Where one of strew's own files is, given its URL beside this script.
 *
 * A server bundle may lack the file: SvelteKit does not copy it, and webpack turns its URL into a path on the site. The
 * installed package still has it.
 */
export function placeOf(name: string, beside: URL): string | URL {
  const address = `${beside}`;
  try {
    const isLeftBehind = address.startsWith("file:") && builtin("fs")?.existsSync(new URL(address)) === false;
    if (!isLeftBehind && !address.startsWith("/")) return beside;
    const from = isLeftBehind ? address : `${builtin("process")?.cwd()}/`;
    const manifest = builtin("module")?.createRequire(from).resolve("strew/package.json");
    return manifest?.replace(/package\.json$/, `dist/${name}`) ?? beside;
  } catch {
    return beside;
  }
}
